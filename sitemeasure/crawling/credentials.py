"""Where the user's secrets may go."""

import ipaddress
from base64 import b64encode

from analysis.web import urls
from sitemeasure.crawling.start import Start
from sitemeasure.options import CrawlOptions


class Credentials:
    """They go to the site alone, and never from https down to http."""

    def __init__(self, start: Start, options: CrawlOptions) -> None:
        self.site = start.site_at(urls.origin_of(start.url), subdomains=options.subdomains)
        self.headers = dict(options.headers())
        if auth := options.auth or start.auth:
            self.headers["Authorization"] = f"Basic {b64encode(auth.encode()).decode()}"
        if options.cookie:
            self.headers["Cookie"] = options.cookie
        self._http_is_meant = start.url.startswith("http:") or (
            not start.has_scheme and _is_loopback(start.host)
        )

    def may_go_to(self, url: str) -> bool:
        return self.site.serves(url) and (self._http_is_meant or url.startswith("https:"))

    def headers_for(self, url: str) -> dict[str, str]:
        return self.headers if self.headers and self.may_go_to(url) else {}


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(urls.host_name(host)).is_loopback
    except ValueError:
        return urls.host_name(host) == "localhost"
