"""A crawl without a network: the real frontier, answered from records that are already known."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from analysis.feed.records import SitemapRecord, UrlRecord
from analysis.feed.state import CrawlState
from analysis.order.frontier import Frontier
from analysis.size.model import Model


def replay(
    state: CrawlState,
    fetch: Callable[[str], UrlRecord],
    *,
    sitemaps: Iterable[SitemapRecord] = (),
    in_flight: int = 1,
    seed: int = 0,
    model: Model | None = None,
) -> Iterator[UrlRecord]:
    """Crawl into a new `state` as the spider does, and yield each record once it is folded in.

    Answers arrive in the order of their requests. Stop iterating to stop the crawl.
    """
    home = fetch(state.urls[state.starts[0]])
    state.add(home)
    for sitemap in sitemaps:
        state.add(sitemap)
    yield home
    frontier = Frontier(state, seed, model)
    requests: deque[tuple[int, str]] = deque()
    while True:
        while len(requests) < in_flight and (request := frontier.pop()):
            requests.append(request)
        if not requests:
            return
        url_id, pick = requests.popleft()
        record = replace(fetch(state.urls[url_id]), pick=pick)
        state.add(record)
        yield record
