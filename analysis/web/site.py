"""Which URLs belong to the site."""

import re
from collections.abc import Callable
from functools import lru_cache

from analysis.feed.records import Link, LinkKind
from analysis.web import urls
from analysis.web.urls import without_www

Target = tuple[str | None, LinkKind]
Resolver = Callable[[str], Target]  # from the hrefs of one page to their targets

_CACHED_HREFS = 2**16
_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_ABSOLUTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*://|/")
_HIDDEN_MAILTO = "/cdn-cgi/l/email-protection"  # Cloudflare's script turns it into a mailto link


class Site:
    """A host and port with its `www.` twin and its other scheme, or one folder there."""

    def __init__(self, home: str, asked: str, folder: str, *, subdomains: bool) -> None:
        """`asked` is the start as given, and `home` is that on the origin where it resolves."""
        self.home, self.asked, self.folder, self.has_subdomains = home, asked, folder, subdomains
        self.origin = urls.origin_of(home)
        hosts = [without_www(urls.host_of(url)) for url in (home, asked)]
        self._origins = dict.fromkeys(hosts, self.origin)
        self._subdomain_ending = f".{hosts[0]}"
        # Most hrefs repeat from page to page, so each is resolved once.
        self._target = lru_cache(_CACHED_HREFS)(self._resolve)

    @property
    def name(self) -> str:
        """The host as asked for, with the folder if there is one."""
        return urls.host_of(self.asked) + (self.folder if self.folder != "/" else "")

    def locate(self, url: str) -> Target:
        """The one spelling of a resolved URL, and whether it is the site's."""
        parts = urls.split(url)
        if not parts:
            return url, LinkKind.NON_HTTP
        scheme, host, rest = parts
        origin = self._origin_for(scheme, without_www(host), host)
        if origin is None:
            return f"{scheme}://{host}{rest}", LinkKind.EXTERNAL
        if rest.startswith(_HIDDEN_MAILTO):
            return origin + rest, LinkKind.NON_HTTP
        rest = urls.clean(rest)
        inside = rest.startswith(self.folder) or rest == self.folder[:-1]
        return origin + rest, LinkKind.SITE if inside else LinkKind.EXTERNAL

    def serves(self, url: str) -> bool:
        """Whether the URL is on one of the site's hosts, in its folder or not."""
        scheme, host, _ = urls.split(url) or ("", "", "")
        return self._origin_for(scheme, without_www(host), host) is not None

    def resolver(
        self, base: str, encoding: str = "utf-8", *, only_absolute: bool = False
    ) -> Resolver:
        target, is_absolute = self._target, _ABSOLUTE.match
        # The less of the base that an href depends on, the more pages share its result.
        directory, root = urls.directory_of(base), urls.origin_of(base)

        def target_of(href: str) -> Target:
            href = href.partition("#")[0]
            if is_absolute(href):
                return target(root, href, encoding)
            if only_absolute and not _SCHEME.match(href):
                return None, LinkKind.INVALID
            depends_on_name = href < "!" or href[0] == "?" or ":" in href
            return target(base if depends_on_name else directory, href, encoding)

        return target_of

    def link(self, base: str, href: str, tag: str) -> Link:
        return Link(href, *self._resolve(base, href, "utf-8"), tag)

    def _resolve(self, base: str, href: str, encoding: str) -> Target:
        url = urls.resolve(base, href, encoding)
        return (None, LinkKind.INVALID) if url is None else self.locate(url)

    def _origin_for(self, scheme: str, bare_host: str, host: str) -> str | None:
        if self.has_subdomains and bare_host.endswith(self._subdomain_ending):
            # A subdomain's other spellings fold into the first that is met.
            return self._origins.setdefault(bare_host, f"{scheme}://{host}")
        return self._origins.get(bare_host)
