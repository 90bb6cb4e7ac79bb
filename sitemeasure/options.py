"""The options of a crawl: one list for `-a name=value`, `--name value` and the API."""

import difflib
import re
import ssl
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, Struct

from analysis.errors import UsageError

if TYPE_CHECKING:
    PathText = str | PathLike[str]
else:
    PathText = str  # `parse` turns paths into text

ACCESS_OPTIONS = ("auth", "header", "cookie", "proxy", "ca_file")
# What a request for a crawled site takes from the user. The rest is as its crawl had it.
REVISIT_OPTIONS = ("rate", *ACCESS_OPTIONS)

_HOST = re.compile(r"\w+://|//|localhost\b|[^/]*\w[.:]\w")
_FINITE = 1e12
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([^\x00-\x08\x0a-\x1f\x7f]*)", re.ASCII)


def is_site(argument: str) -> bool:
    """Whether an argument that may also be a path is a site's address."""
    return bool(_HOST.match(argument)) and not Path(argument[:255]).exists()


def _help(value_name: str, text: str) -> Meta:
    return Meta(title=value_name, description=text)


class CrawlOptions(Struct, frozen=True):
    domain: str
    feeds: Annotated[PathText, _help("DIR", "where feeds are kept (default: feeds)")] = "feeds"
    max_pages: Annotated[
        Annotated[int, Meta(ge=1)] | None, _help("N", "stop when the feed holds N pages")
    ] = None
    max_time: Annotated[
        Annotated[float, Meta(gt=0, le=_FINITE)] | None,
        _help("SECONDS", "stop after this long"),
    ] = None
    within: Annotated[
        Annotated[float, Meta(gt=0, le=_FINITE)] | None,
        _help("PERCENT", "stop once the content pages are known this closely"),
    ] = None
    rate: Annotated[
        float,
        Meta(ge=0, le=_FINITE),
        _help(
            "PER_SECOND", "most requests a second (default 4); 0, for your own server, is no cap"
        ),
    ] = 4
    seed: Annotated[
        Annotated[int, Meta(ge=0, lt=2**62)] | None, _help("N", "seed of the crawl order")
    ] = None
    include: Annotated[str, _help("REGEX", "fetch only URLs that match")] = ""
    exclude: Annotated[str, _help("REGEX", "leave out URLs that match")] = ""
    depth: Annotated[
        Annotated[int, Meta(ge=0)] | None, _help("N", "leave out URLs over N clicks from a start")
    ] = None
    subdomains: Annotated[bool, _help("", "count subdomains as part of the site")] = False
    urls: Annotated[PathText, _help("FILE", "further start URLs, as text or CSV")] = ""
    keep: Annotated[
        str,
        _help("REGEX", "URLs never to take for an action, a trap, a soft 404 or a variant to skip"),
    ] = ""
    ignore_robots: Annotated[bool, _help("", "disregard robots.txt, on your own site")] = False
    auth: Annotated[str, _help("USER:PASSWORD", "basic authentication")] = ""
    header: Annotated[str, _help("'NAME: VALUE'", "a header to send")] = ""
    cookie: Annotated[str, _help("'NAME=VALUE; ...'", "cookies to send")] = ""
    proxy: Annotated[str, _help("URL", "an HTTP proxy")] = ""
    ca_file: Annotated[PathText, _help("FILE", "a certificate authority to trust, as PEM")] = ""
    render: Annotated[
        Literal["auto", "always", "never"],
        _help("auto|always|never", "run pages' scripts in a browser (default: where that pays)"),
    ] = "auto"
    fresh: Annotated[bool, _help("", "move the old feed aside and start again")] = False
    all: Annotated[bool, _help("", "also fetch the URLs that give only variants")] = False

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> Self:
        """Check and convert arguments, which a command line gives as text."""
        for name in arguments.keys() - set(cls.__struct_fields__):
            likely = difflib.get_close_matches(name, cls.__struct_fields__, n=1)
            hint = f"Did you mean {likely[0]}?" if likely else "See docs/crawling.md."
            raise UsageError(f"There is no option {name}. {hint}")
        if not arguments.get("domain"):
            raise UsageError("No site is named. Give one, as in -a domain=example.org.")
        given = {
            name: fspath(value) if isinstance(value, PathLike) else value
            for name, value in arguments.items()
            if value is not None
        }
        try:
            options = msgspec.convert(given, cls, strict=False)
        except msgspec.ValidationError as error:
            problem, _, name = str(error).replace("`", "").partition(" - at $.")
            problem = problem.replace(" | null", "").removesuffix(", got str")
            raise UsageError(f"Bad value for {name}. {problem}.") from None
        options._check()
        return options

    def _check(self) -> None:
        for name in ("include", "exclude", "keep"):
            try:
                re.compile(getattr(self, name))
            except re.error as error:
                raise UsageError(f"{name} is no regular expression: {error}.") from None
        if self.auth and ":" not in self.auth:
            raise UsageError("auth has no colon. Write it as USER:PASSWORD.")
        if not self.cookie.isprintable():
            raise UsageError("cookie holds a line break. Write it as NAME=VALUE; NAME=VALUE.")
        if self.cookie and not re.match(r"\s*[^\s=;]+\s*=", self.cookie):
            raise UsageError("cookie takes no file and no header. Write it as NAME=VALUE; ...")
        if self.proxy and not re.match(r"https?://\S|(?!\w+://)\S", self.proxy):
            raise UsageError("proxy is no HTTP proxy. Write it as http://HOST:PORT.")
        self.headers()
        if self.ca_file:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(self.ca_file)
            except OSError as error:
                raise UsageError(
                    f"Cannot read certificates from {self.ca_file}: {error.strerror}. "
                    "Name a PEM file."
                ) from None

    def headers(self) -> list[tuple[str, str]]:
        matches = [_HEADER.fullmatch(line.strip()) for line in self.header.splitlines() if line]
        if None in matches:
            raise UsageError("header is malformed. Write it as NAME: VALUE.")
        return [(match[1], match[2]) for match in matches if match]
