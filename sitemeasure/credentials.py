"""What is a secret, where it may go, and how it is kept out of the feed."""

import html
import json
import re
from base64 import b64encode
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from analysis.web import urls
from sitemeasure.options import CrawlOptions
from sitemeasure.start import Start

# Any other header may hold a key.
_PLAIN_HEADER = re.compile(
    r"accept.*|user-agent|from|referer|dnt|sec-.*|cache-control|pragma|save-data|x-requested-with",
    re.IGNORECASE,
)
_ECHOED_PARAMETER = re.compile(rf"(?<=[?&])[^?&=]*={urls.REDACTED}(?:&|$)")


class Credentials:
    """The user's headers and secrets. They go to the site alone, and never down to http."""

    def __init__(self, start: Start, options: CrawlOptions) -> None:
        self.site = start.site_at(start.url, subdomains=options.subdomains)
        self.allows_http = start.url.startswith("http:")
        self._query = start.secret_query
        self.headers = {name.title(): value for name, value in options.headers()}
        if options.cookie:
            self.headers["Cookie"] = options.cookie
        if auth := options.auth or start.auth:
            self.headers["Authorization"] = f"Basic {b64encode(auth.encode()).decode()}"

        secrets = [
            value for name, value in self.headers.items() if not _PLAIN_HEADER.fullmatch(name)
        ]
        in_query = [unquote(part.partition("=")[2]) for part in self._query.split("&") if part]
        self.is_secret = bool(secrets or in_query)
        # A whole cookie or a bare password may also be a word of the site, which must stay.
        parts = [*re.split(r"[;\s]+", " ".join(secrets)), *re.findall(r"=([^;]*)", options.cookie)]
        unlike_words = filter(_is_unlike_a_word, [*secrets, *parts, auth.partition(":")[2]])
        spellings = {each for secret in [auth, *in_query, *unlike_words] for each in _spell(secret)}
        self.secrets = sorted(filter(None, spellings), key=len, reverse=True)

    def may_go_to(self, url: str) -> bool:
        is_safe = self.allows_http or url.startswith("https:") or not self.is_secret
        return is_safe and self.site.serves(url)

    def sign(self, url: str) -> str:
        """The URL with the start's token, if that had one."""
        if not (self._query and self.may_go_to(url)):
            return url
        url = _ECHOED_PARAMETER.sub("", url).rstrip("?&")
        return f"{url}{'&' if '?' in url else '?'}{self._query}"

    def redact(self, content: bytes) -> bytes:
        for secret in self.secrets:
            content = content.replace(secret, urls.REDACTED.encode())
        return content


def has_secrets(arguments: Mapping[str, Any]) -> bool:
    """Whether the options of a crawl hold any, and so are for one site alone."""
    options = CrawlOptions.parse({**arguments, "domain": "any"})
    return Credentials(Start.parse(options.domain), options).is_secret


def _is_unlike_a_word(text: str) -> bool:
    """Such as `s3cret`, and not `secret`, `lang=en` or `page=2`."""
    value = text.rstrip("=").rpartition("=")[2]
    return len(value) >= 12 or (len(value) >= 6 and not value.isalpha())


def _spell(secret: str) -> set[bytes]:
    """As a server may echo it: bare, in a URL, in HTML and in JSON."""
    in_json = json.dumps(secret)[1:-1]
    escaped = quote(secret, safe=""), quote_plus(secret), html.escape(secret)
    return {text.encode() for text in (secret, *escaped, in_json, in_json.replace("/", r"\/"))}
