import pytest

from analysis.feed.records import Outcome, UrlRecord, VerdictRecord
from analysis.feed.state import CrawlState
from analysis.order.frontier import SAMPLE_EVERY, Frontier
from analysis.order.hubs import FEATURES
from analysis.size.catalog import Pick
from analysis.size.model import load_model
from tests.feeds import ORIGIN, page


def drain(frontier, state):
    return [state.urls[url_id].removeprefix(ORIGIN) for url_id, _ in iter(frontier.pop, None)]


def test_the_model_has_weights_for_todays_features():
    assert tuple(load_model().order) == FEATURES


def test_hubs_go_first(site, shop):
    state = site(shop).crawl(60)
    shelves = [url for url in state.urls if "/shelf/" in url]
    assert {state.outcomes[state.ids[shelf]] for shelf in shelves} == {Outcome.PAGE.code}


def test_random_draws_have_their_share_of_the_picks(site, shop):
    state = site(shop).crawl(201)
    drawn = sum(row.pick == Pick.SAMPLE for row in state.rows if row)
    assert drawn == pytest.approx(200 / SAMPLE_EVERY, abs=2)


def test_the_seed_decides_the_order(site, shop):
    first, again, other = (site(shop).crawl(60, seed=seed).order for seed in (1, 1, 2))
    assert first == again != other


def test_a_redirect_is_followed_at_once(site):
    pages = {"/": [f"/old-{n}" for n in range(50)]}
    pages |= {f"/old-{n}": f"/new-{n}" for n in range(50)} | {f"/new-{n}": [] for n in range(50)}
    assert site(pages).crawl(11).count(Outcome.REDIRECT) <= 13


def test_a_resumed_crawl_gets_what_waits_and_no_more():
    state = CrawlState([f"{ORIGIN}/"])
    state.add(page("/", "/failed", "/a", "/b"))
    state.add(UrlRecord(f"{ORIGIN}/failed", Outcome.FAILED))
    state.add(page("/failed", "/c"))
    state.add(page("/a"))
    assert sorted(drain(Frontier(state, 0), state)) == ["/b", "/c"]


def test_a_url_that_a_verdict_settles_is_not_handed_out():
    state, paths = CrawlState([f"{ORIGIN}/"]), [f"/{n}" for n in range(40)]
    state.add(page("/", *paths))
    frontier = Frontier(state, 0)
    first = [state.urls[frontier.pop()[0]].removeprefix(ORIGIN) for _ in range(17)]
    cut = tuple(ORIGIN + path for path in paths[5:])
    state.add(VerdictRecord(Outcome.TRAP, "/#", "endless", cut))
    assert set(drain(frontier, state)) == set(paths[:5]) - set(first)
