"""A crawl without a network: the real frontier, answered from records that are already known."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from analysis.feed.records import GuessRecord, SitemapRecord, UrlRecord
from analysis.feed.state import CrawlState
from analysis.order.frontier import Frontier, SurveyFrontier
from analysis.size.model import Model


def replay(
    state: CrawlState,
    fetch: Callable[[str], UrlRecord],
    *,
    sitemaps: Iterable[SitemapRecord] = (),
    in_flight: int = 1,
    seed: int = 0,
    survey: bool = False,
    model: Model | None = None,
) -> Iterator[UrlRecord | GuessRecord]:
    """Crawl into a new `state` as the spider does, and yield each record once it is folded in.

    Answers arrive in the order of their requests. Stop iterating to stop the crawl.
    """
    home = fetch(state.urls[state.starts[0]])
    state.add(home)
    for sitemap in sitemaps:
        state.add(sitemap)
    yield home
    frontier = (SurveyFrontier if survey else Frontier)(state, seed, model)

    def request() -> UrlRecord | GuessRecord | None:
        if isinstance(frontier, SurveyFrontier) and (guess := frontier.guess()):
            return GuessRecord.of(fetch(guess.url), guess.pick)
        if picked := frontier.pop():
            return replace(fetch(state.urls[picked[0]]), pick=picked[1])
        return None

    answers: deque[UrlRecord | GuessRecord] = deque()
    while True:
        while len(answers) < in_flight and (answer := request()):
            answers.append(answer)
        if not answers:
            return
        state.add(answers[0])
        yield answers.popleft()
