import pytest

from analysis.feed.records import Outcome, SitemapRecord, UrlRecord
from analysis.feed.state import CrawlState
from analysis.order.replay import replay
from tests.feeds import ORIGIN, link, page


class MadeUpSite:
    """`answer` maps a path to the paths that it links to, a path to redirect to, or None."""

    def __init__(self, answer, listed=()):
        self._answer = answer.get if isinstance(answer, dict) else answer
        self.sitemap = SitemapRecord("sitemap", entries=tuple(ORIGIN + path for path in listed))

    def fetch(self, url):
        path = url.removeprefix(ORIGIN)
        match self._answer(path):
            case None:
                return UrlRecord(url, Outcome.BROKEN, status=404)
            case str(target):
                return UrlRecord(url, Outcome.REDIRECT, status=301, redirect=link(target))
            case paths:
                return page(path, *paths)

    def steps(self, **options):
        """The state, and each record as it is folded in."""
        state = CrawlState([f"{ORIGIN}/"])
        for record in replay(state, self.fetch, sitemaps=[self.sitemap], **options):
            yield state, record

    def crawl(self, pages=None, **options):
        for state, _ in self.steps(**options):
            if state.count(Outcome.PAGE) == pages:
                break
        return state


@pytest.fixture(scope="session")
def site():
    return MadeUpSite


@pytest.fixture(scope="session")
def shop():
    """1,231 pages: the home page, 30 shelves of 20 products, and a print view of each product."""
    shelves = [f"/shelf/{a}{b}" for a in "abcdef" for b in "uvwxy"]
    pages = {"/": shelves}
    for shelf in shelves:
        products = [f"/product/{shelf[-2:]}-{letter}" for letter in "abcdefghijklmnopqrst"]
        pages[shelf] = ["/", *products]
        for product in products:
            pages[product] = ["/", shelf, f"{product}?view=print"]
            pages[f"{product}?view=print"] = [product]
    return pages
