"""What holds on any site: random ones, with redirects, dead links, sitemaps and verdicts."""

import random

import pytest

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome, VerdictRecord
from analysis.feed.state import CrawlState
from analysis.size.estimator import estimate_size

FORMS = ["/{}", "/a/page/{}/", "/a/b-{}.html", "/?start={}0", "/f{}.pdf", "/é/{0}/{0}?x=&y"]


@pytest.fixture(params=range(25))
def crawl(request, site):
    """The state after each record, and the records so far."""
    rng = random.Random(request.param)
    paths = [rng.choice(FORMS).format(rng.randrange(300)) for _ in range(rng.randint(1, 120))]
    answers = {"/": rng.choices(paths, k=5)}
    for path in paths:
        links = rng.choices(["/", *paths], k=rng.choice([0, 1, 3, 20]))
        answers[path] = rng.choice([links] * 5 + [rng.choice(paths), None])
    made_up = site(answers, listed=rng.sample(paths, rng.choice([0, len(paths) // 2])))

    def steps():
        log = []
        options = {"seed": request.param, "survey": request.param % 2}
        for state, record in made_up.steps(in_flight=rng.choice([1, 2, 32]), **options):
            log += [record] if log else [record, made_up.sitemap]
            if rng.random() < 0.05:
                log.append(VerdictRecord(Outcome.TRAP, "", "", (rng.choice(state.urls),)))
                state.add(log[-1])
            yield state, log

    return steps()


def test_each_url_is_fetched_once_until_none_waits(crawl):
    *_, (state, _) = crawl
    assert len(set(state.order)) == len(state.order) and not state.count(Outcome.WAITING)


def test_no_figure_falls_below_what_is_confirmed(crawl):
    for state, _ in crawl:
        size, pages = estimate_size(state), state.count(Outcome.PAGE)
        links = LinkGraph.of(state).is_internal.sum()
        for interval, confirmed in (size.pages, pages), (size.links, links):
            assert confirmed <= interval.low <= interval.estimate
            assert (interval.high is None) == (size.reason is not None)
            assert interval.high is None or interval.high >= interval.estimate
        assert size.shares.min() >= 0 and len(size.shares) == len(state.urls)
    assert size.pages.high == pages and size.links.high == links


def test_a_running_crawl_and_its_log_give_the_same_estimate(crawl):
    checked = 0
    for state, log in crawl:
        if len(state.order) % 17 == 1:
            reread = CrawlState(state.urls[:1])
            for record in log:
                reread.add(record)
            assert estimate_size(reread) == estimate_size(state)
            checked += 1
    assert checked
