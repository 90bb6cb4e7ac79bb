"""Fetching robots.txt and sitemaps, whose redirects may leave the site."""

from scrapy.http import Response

from analysis.web import urls
from sitemeasure.network.failures import BadResponse, TooManyRedirects
from sitemeasure.network.fetcher import Fetcher
from sitemeasure.network.responses import redirect_location

MOST_REDIRECTS = 10


async def fetch_document(url: str, fetcher: Fetcher) -> Response:
    for _ in range(MOST_REDIRECTS + 1):
        response = await fetcher.get(url, any_type=True)
        if (location := redirect_location(response)) is None:
            return response
        url = urls.resolve(url, location) or ""
        if not urls.split(url):
            raise BadResponse("redirects to no web address")
    raise TooManyRedirects(f"over {MOST_REDIRECTS} redirects")
