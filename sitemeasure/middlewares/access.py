"""Getting into the site: its credentials and the proxy. No secret comes back in an answer."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address, ip_network
from typing import Any, Self
from urllib.request import getproxies

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured, StopDownload
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached

from analysis.web import responses
from sitemeasure.client import SiteClient


class AccessMiddleware:
    def __init__(self, spider: SiteClient) -> None:
        self._spider, self._credentials = spider, spider.credentials
        self._no_proxy = getproxies().get("no", "")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, SiteClient):
            raise NotConfigured
        crawler.signals.connect(_stop_unless_html, signals.headers_received)
        return cls(crawler.spider)

    async def process_request(self, request: Request) -> Response | None:
        meta = request.meta
        if "in_scope" not in meta and (reason := await self._spider.scope.forbids(request.url)):
            raise IgnoreRequest(reason)  # a subclass's own request
        if proxy := self._spider.options.proxy:
            meta.setdefault("proxy", proxy if "://" in proxy else f"http://{proxy}")
        elif _is_in_network(urlparse_cached(request).hostname or "", self._no_proxy):
            meta.setdefault("proxy", None)
        self._set_headers(request)
        answered: Response | None = meta.pop("answered", None)  # while the site was being found
        return answered

    def process_response(self, request: Request, response: Response) -> Response:
        if not self._credentials.secrets:
            return response
        redact = self._credentials.redact
        headers = {
            name: values if name == b"Set-Cookie" else list(map(redact, values))
            for name, values in response.headers.items()
        }
        url = redact(response.url.encode()).decode()
        return response.replace(url=url, headers=headers, body=redact(response.body))

    def _set_headers(self, request: Request) -> None:
        credentials, headers = self._credentials, request.headers
        if not credentials.headers:
            return
        for name, value in credentials.headers.items():
            if not credentials.may_go_to(request.url):
                headers.pop(name, None)  # which a redirect has copied
            elif name == "Cookie" and (cookies := request.meta.get("hop_cookies")):
                headers[name] = f"{value}; {cookies}"
            else:
                headers[name] = value


def _stop_unless_html(headers: Headers, request: Request, **_: Any) -> None:
    """For Scrapy's own download handlers. Ours does this itself, and sends no such signal."""
    media = responses.media_type((headers.get("Content-Type") or b"").decode("latin-1"))
    if request.meta.get("pages_only") and not responses.may_be_html(media):
        raise StopDownload(fail=False)


@lru_cache(64)
def _is_in_network(host: str, no_proxy: str) -> bool:
    """Python's reading of `no_proxy`, which Scrapy uses, knows names but not `10.0.0.0/8`."""
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if "/" in entry and ip_address(host) in ip_network(entry.strip(), strict=False):
                return True
    return False
