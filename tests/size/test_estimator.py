import numpy as np
import pytest

from analysis.feed.records import Outcome
from analysis.size.estimator import Interval, estimate_size


def holds(interval, truth):
    return interval.low <= truth <= interval.high


def test_a_finished_crawl_is_exact(site, shop):
    size = estimate_size(site(shop).crawl())
    links = sum(map(len, shop.values()))
    assert (size.pages, size.links) == (Interval(1231, 1231, 1231), Interval(links, links, links))
    assert size.reason is None


def test_a_tenth_of_a_site_tells_of_pages_that_no_link_has_shown(site, shop):
    state = site(shop).crawl(123)
    size = estimate_size(state)
    assert len(state.urls) < 750
    assert size.pages.estimate == pytest.approx(len(shop), rel=0.2)
    assert holds(size.pages, len(shop)) and holds(size.links, sum(map(len, shop.values())))


def test_the_interval_closes_as_the_crawl_ends(site, shop):
    pages = [estimate_size(site(shop).crawl(stop, in_flight=8)).pages for stop in (100, 800, 1220)]
    widths = [each.high / each.low for each in pages]
    assert widths == sorted(widths, reverse=True) and widths[-1] < 1.15


def test_too_few_pages_give_no_upper_end(site, shop):
    size = estimate_size(site(shop).crawl(5))
    assert (size.pages.low, size.pages.high, size.links.high) == (5, None, None)
    assert "too few" in size.reason and not size.pages.is_within(1000)


@pytest.mark.parametrize("branches", [1, 3])
def test_an_endless_site_gives_no_upper_end(site, branches):
    def answer(path):
        return [f"/{int(path[1:] or 0) * branches + n + 1}" for n in range(branches)]

    size = estimate_size(site(answer).crawl(100))
    assert size.pages.low >= 100 and size.pages.high is None and size.reason


def test_waiting_urls_count_by_how_often_their_like_was_a_page(site):
    live, dead = ([f"/{folder}/{n}" for n in range(400)] for folder in ("live", "dead"))
    pages = {"/": live + dead} | {path: ["/"] for path in live}
    assert estimate_size(site(pages).crawl(60)).pages.estimate == pytest.approx(401, rel=0.05)


def test_urls_that_redirect_to_new_pages_count_once(site):
    paths = [f"/item-{n}" for n in range(500)]
    pages = {"/": paths} | {path: f"{path}/" for path in paths} | {f"{p}/": ["/"] for p in paths}
    size = estimate_size(site(pages).crawl(50))
    assert (size.pages.estimate, size.links.estimate) == pytest.approx((501, 1000), rel=0.02)


@pytest.mark.parametrize("paging", ["/page/{}/".format, lambda n: f"/?start={20 * (n - 1)}"])
def test_a_link_to_the_last_page_tells_of_those_between(site, paging):
    pages = {"/": [paging(2), paging(200)]}
    for n in range(2, 201):
        posts = [f"/post/{chr(97 + n % 26)}{n}-{letter}" for letter in "abcde"]
        pages[paging(n)] = [*posts, paging(max(n - 1, 2)), paging(min(n + 1, 200)), paging(200)]
        pages |= {post: ["/"] for post in posts}
    state = site(pages).crawl(40)
    size = estimate_size(state)
    assert len(state.urls) < len(pages) / 4 and holds(size.pages, len(pages))
    assert size.pages.estimate == pytest.approx(len(pages), rel=0.3)


def test_gaps_between_listed_ids_are_not_filled(site):
    paths = [f"/node/{n}" for n in np.random.default_rng(0).choice(50_000, 500, replace=False)]
    pages = {"/": paths} | {path: ["/"] for path in paths}
    assert estimate_size(site(pages).crawl(50)).pages.estimate == pytest.approx(501, rel=0.02)


def test_a_good_sitemap_gives_nearly_the_exact_size(site, shop):
    size = estimate_size(site(shop, listed=shop).crawl(300))
    assert size.pages.is_within(5) and size.pages.estimate == pytest.approx(len(shop), rel=0.01)


@pytest.mark.parametrize(
    ("kept", "gone"), [(slice(400), 0), (slice(None), 1000), (slice(900), 400)]
)
def test_a_bad_sitemap_is_not_believed(site, shop, kept, gone):
    listed = [*shop][kept] + [f"/product/gone-{chr(97 + n % 26)}{n}" for n in range(gone)]
    size = estimate_size(site(shop, listed).crawl(150))
    assert size.pages.estimate == pytest.approx(len(shop), rel=0.3)
    assert size.pages.low <= len(shop) <= size.pages.high


@pytest.mark.parametrize(
    ("pages", "expected"),
    [((100, 70, 130), True), ((100, 69, 110), False), ((100, 90, 131), False)],
)
def test_within_asks_for_both_ends(pages, expected):
    assert Interval(*pages).is_within(30) is expected


def test_the_estimate_leaves_the_state_able_to_grow(site, shop):
    for state, _ in site(shop).steps(in_flight=16):
        if len(state.order) % 400 == 20:
            estimate_size(state)
    assert state.count(Outcome.PAGE) == len(shop)


@pytest.mark.parametrize("stop", [5, 123, None])
def test_content_pages_leave_out_variants_and_are_shared_among_urls(site, shop, stop):
    state = site(shop).crawl(stop)
    is_content = np.array(["print" not in url for url in state.urls])
    size = estimate_size(state, is_content.astype(float))
    assert size.content_pages.low <= 631 <= (size.content_pages.high or 631) < 1231
    assert size.shares.sum() == pytest.approx(size.content_pages.estimate, abs=1)
    assert not size.shares[~is_content].any()
