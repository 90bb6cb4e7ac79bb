"""The common shapes of large site, and random mixtures of their parts."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import TypeVar, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from benchmarks.size.generated import ORIGIN, GeneratedSite, Numbers, Pager, Pages, PastEnd

_Choice = TypeVar("_Choice")
_Shape = Callable[[GeneratedSite, int], None]  # builds a site of about so many items

SHAPES: dict[str, tuple[_Shape, int]] = {}


def generate(name: str, seed: int = 0, items: int | None = None) -> GeneratedSite:
    build, usual = SHAPES[name]
    site = GeneratedSite(name, seed)
    build(site, items or usual)
    return site


def _shape(items: int) -> Callable[[_Shape], _Shape]:
    return lambda build: SHAPES.setdefault(build.__name__, (build, items))[0]


@_shape(60_000)
def blog(site: GeneratedSite, items: int) -> None:
    """One list, each of whose pages links only to its neighbours."""
    site.add_index(site.add(items, "/blog/{}/"), "/blog/", Pager("/page{}/", 15))


@_shape(960_000)
def shop(site: GeneratedSite, items: int, shows_last: bool = False) -> None:
    """Departments, and categories of 200 to 1,700 products."""
    products = site.add(items, "/product/{}")
    owners = site.draw_owners(items, site.rng.uniform(200, 1700, items // 960 + 1))
    pager = Pager(per_page=24, shows_last=shows_last, past_end="empty")
    categories = site.add_lists(products, owners, "/category/{}", pager)
    site.show(site.add_lists(categories, _runs(categories, 50), "/department/{}"))


@_shape(960_000)
def shop_showing_last(site: GeneratedSite, items: int) -> None:
    shop(site, items, shows_last=True)


@_shape(993_000)
def news(site: GeneratedSite, items: int) -> None:
    """Years, months and days, with 136 articles a day."""
    days = _days(items // 136 + 1)
    articles = site.add(items, lambda i: f"/{days[i // 136]:%Y/%m/%d}/{_word(i)}")
    by_day = site.add_lists(articles, _runs(articles, 136), lambda i: f"/{days[i]:%Y/%m/%d}/")
    month = np.array([12 * (day.year - 2000) + day.month - 1 for day in days[: by_day.count]])
    months = site.add_lists(by_day, month, lambda i: f"/{2000 + i // 12}/{i % 12 + 1:02}/")
    site.show(site.add_lists(months, _runs(months, 12), lambda i: f"/{2000 + i}/"))


@_shape(600_000)
def forum(site: GeneratedSite, items: int) -> None:
    """Boards of skewed sizes, topics with further pages, and members whom only posts link to."""
    topics = site.add_numbered(items, "/viewtopic.php?t={}", 0.85)
    pager = Pager("?start={}", 25, 2, shows_last=True, past_end="last", counts="items")
    site.paginate(topics, pager, site.rng.geometric(0.67, items))
    owners = site.draw_owners(items, site.rng.lognormal(0, 1, 40))
    boards = site.add_lists(topics, owners, lambda i: f"/viewforum.php?f={i + 1}", pager)
    site.show(boards, everywhere=False)
    posters = site.draw_owners(items, site.zipf(items // 10, 0.8), 4)
    site.add_lists(topics, posters, lambda i: f"/member.php?u={i + 2}", shown=1)


@_shape(9_500_000)
def marketplace(site: GeneratedSite, items: int) -> None:
    """Three levels of categories, of log-normal sizes, and popular related products."""
    products = site.add(items, "/item/{}")
    owners = site.draw_owners(items, site.rng.lognormal(0, 1, items // 1500 + 1))
    lists = site.add_lists(products, owners, "/c/{}", Pager(per_page=48, reach=2))
    for fan_out in (12, 20):
        lists = site.add_lists(lists, _runs(lists, fan_out), f"/c/{{}}-{'x' * fan_out}")
    site.show(lists)
    site.link_related(products, 6, skew=3)


@_shape(400_000)
def brands(site: GeneratedSite, items: int) -> None:
    """Each product is under a category and a brand, both of Zipf sizes."""
    products = site.add(items, "/{}.html")
    pager = Pager("?p={}", 36, reach=2, past_end="last")
    for folder, each in ("category", 1200), ("brand", 500):
        owners = site.draw_owners(items, site.zipf(items // each + 1, 0.9))
        lists = site.add_lists(products, owners, f"/{folder}/{{}}", pager)
        site.add_index(lists, f"/{folder}/")


@_shape(150_000)
def magazine(site: GeneratedSite, items: int) -> None:
    """WordPress: every post is in the main list, a category, a month, an author's and tags."""
    posts, pager = site.add(items, "/{}/"), Pager("/page/{}/", 10)
    site.add_index(posts, "/news/", pager)
    site.link_neighbours(posts)
    site.show(site.add_lists(posts, site.draw_owners(items, site.zipf(15)), "/category/{}/", pager))
    site.add_lists(posts, site.draw_owners(items, site.zipf(80)), "/author/{}/", pager)
    site.add_lists(posts, site.draw_owners(items, site.zipf(items // 8), 3), "/tag/{}/", pager)
    months = _runs(posts, items // 120 + 1)
    site.show(site.add_lists(posts, months, _month_path, pager, linked_back=False))


@_shape(2_000_000)
def questions(site: GeneratedSite, items: int) -> None:
    """Only tags list the questions, three to each. Their ids are sparse."""
    asked = site.add_numbered(items, "/q/{}", 0.3, first=1000)
    pager = Pager(per_page=50, reach=2, shows_last=True, past_end="empty")
    owners = site.draw_owners(items, site.zipf(items // 400 + 3), 3)
    site.add_index(site.add_lists(asked, owners, "/tagged/{}", pager), "/tags", pager)
    site.link_related(asked, 5, skew=2)


@_shape(300_000)
def directory(site: GeneratedSite, items: int) -> None:
    """Regions, towns and firms, in a tree of uneven fan-out. Half the firms have a map page."""
    level = site.add(items, "/firm/{}")
    site.add_views(level, "{path}/map", 0.5)
    for folder, fan_out in ("street", 12), ("town", 15), ("district", 10), ("region", 8):
        owners = site.draw_owners(level.count, site.rng.gamma(1, 1, level.count // fan_out + 1))
        level = site.add_lists(level, owners, f"/{folder}/{{}}")
    site.show(level, everywhere=False)


@_shape(200_000)
def encyclopedia(site: GeneratedSite, items: int) -> None:
    """No list at all: numbered articles link to each other, and some are far more popular."""
    _cross_link(site, site.add_numbered(items, "/entry/{}", 0.6), site.rng.lognormal(0, 1, items))


@_shape(100_000)
def wiki(site: GeneratedSite, items: int) -> None:
    """The same with titles, which cannot be guessed, and a popularity that is more unequal."""
    _cross_link(site, site.add(items, "/wiki/{}"), site.rng.lognormal(0, 1.3, items))


@_shape(100_000)
def zipf_wiki(site: GeneratedSite, items: int) -> None:
    _cross_link(site, site.add(items, "/wiki/{}"), site.zipf(items, 0.9))


@_shape(400_000)
def outlet(site: GeneratedSite, items: int) -> None:
    """One of 600 categories holds most products, and nothing but its pager tells it apart."""
    products, sizes = site.add(items, "/p/{}"), np.ones(items // 667 + 2)
    sizes[site.rng.integers(len(sizes))] = 1.5 * len(sizes)
    categories = site.add_lists(products, site.draw_owners(items, sizes), "/c/{}", Pager())
    site.add_index(categories, "/c/")


@_shape(80_000)
def threads(site: GeneratedSite, items: int) -> None:
    """A forum whose pagers hide their ends. A few threads run to thousands of pages."""
    topics, pager = site.add(items, "/t/{}"), Pager("/page-{}")
    site.paginate(topics, pager, np.minimum(site.rng.zipf(2.2, items), 3000))
    site.show(site.add_lists(topics, site.draw_owners(items, site.zipf(25)), "/f/{}", pager))


@_shape(600_000)
def gallery(site: GeneratedSite, items: int) -> None:
    """Lists of lists of lists: members, their albums and their photos, all of skewed sizes."""
    photos, pager = site.add(items, "/photo/{}"), Pager(per_page=30)
    site.link_neighbours(photos)
    owners = np.sort(site.draw_owners(items, site.rng.lognormal(0, 1.2, items // 50 + 1))[:, 0])
    albums = site.add_lists(photos, owners, "/album/{}", pager)
    owners = site.draw_owners(albums.count, site.zipf(items // 240 + 1, 0.8))
    site.add_index(site.add_lists(albums, owners, "/member/{}", pager), "/members", pager)


@_shape(500_000)
def flat_shop(site: GeneratedSite, items: int) -> None:
    """Departments, categories and products are all spelled alike."""
    products = site.add(items, "/{}")
    owners = site.draw_owners(items, site.rng.lognormal(0, 1, items // 625 + 1))
    categories = site.add_lists(products, owners, "/{}-a", Pager(per_page=30))
    site.show(site.add_lists(categories, _runs(categories, 30), "/{}-b"))
    site.link_related(products, 4, skew=2)


@_shape(80_000)
def comic(site: GeneratedSite, items: int) -> None:
    """A chain of numbered pages, entered at the newest."""
    strips = site.add_numbered(items, "/strip/{}/", first=5000)
    site.link_neighbours(strips)
    site.home.links.append(lambda _: [site.link(strips, items - 1)])


@_shape(250_000)
def gazette(site: GeneratedSite, items: int) -> None:
    """A chain of days, each with more notices than the one before."""
    notices, days = site.add(items, "/notice/{}"), _days(items // 40 + 2)
    owners = (np.sqrt(np.arange(items) / items) * len(days)).astype(np.intp)
    owners[: len(days)] = np.arange(len(days))
    issues = site.add_lists(notices, owners, lambda i: f"/issue/{days[i]}")
    site.link_neighbours(issues)
    site.show(Pages(1, lambda _: issues.path(issues.count - 1)))
    for index in range(issues.count):  # so that a guess finds it
        site.link(issues, index)


@_shape(120_000)
def jobs(site: GeneratedSite, items: int) -> None:
    """Lists paged by cursors, which cannot be guessed. Expired ids answer, but are not linked."""
    offers = site.add_numbered(items, "/job/{}", 0.25, unlinked=True)
    owners = site.draw_owners(items, site.rng.lognormal(0, 0.7, items // 200 + 1))
    pager = Pager("?after={}", 25, counts="cursors")
    site.add_index(site.add_lists(offers, owners, "/jobs/{}", pager), "/jobs/")


@_shape(500_000)
def library(site: GeneratedSite, items: int) -> None:
    """Records by letter and by subject, under pagers that always offer a next page past the end."""
    records = site.add(items, "/record/{}")
    site.add_views(records, "/scan/{slug}", 0.3)
    pager = Pager("?offset={}", 50, past_end="empty with next", counts="items")
    letters = site.draw_owners(items, site.rng.gamma(1.5, 1, 26))
    site.show(site.add_lists(records, letters, "/browse?letter={}", pager, linked_back=False))
    subjects = site.draw_owners(items, site.zipf(items // 100 + 2, 0.7), 2)
    site.add_lists(records, subjects, "/subject/{}", pager)


@_shape(200_000)
def mixture(site: GeneratedSite, items: int) -> None:
    """One to three collections, each with random URLs, lists, pagers and links."""
    for name, share in zip("abc", site.rng.dirichlet([1] * site.rng.integers(1, 4)), strict=False):
        _add_collection(site, name + _word(site.rng.integers(999)), int(items * share) + 20)


def _add_collection(site: GeneratedSite, name: str, count: int) -> None:
    rng = site.rng

    def one_of(*choices: _Choice) -> _Choice:
        return choices[rng.integers(len(choices))]

    form, counts = one_of(
        *[("?page={}", "pages"), ("/page/{}/", "pages"), ("/{}", "pages"), ("?pg={}", "from 0")],
        *[("?start={}", "items"), ("-p{}.html", "pages"), ("?o={}", "items")],
    )
    per_page, reach = one_of(10, 12, 20, 25, 50, 100), one_of(1, 1, 2, 4)
    pager = Pager(form, per_page, reach, rng.random() < 0.4, one_of(*get_args(PastEnd)), counts)
    if rng.random() < 0.4:
        form = one_of(f"/{name}/{{}}/", f"/{name}.php?id={{}}")
        items = site.add_numbered(count, form, one_of(1, 0.8, 0.3, 0.02), one_of(1, 1, 70_000))
    else:
        items = site.add(count, one_of(f"/{name}/{{}}/", f"/{name}/{{}}.html", f"/{{}}-{name}"))

    for at, kind in enumerate(("kinds", "tags", "makers")[: rng.integers(1, 4)]):
        terms = int(count ** (rng.uniform(0.55, 0.85) if kind == "tags" else rng.uniform(0, 0.6)))
        sizes = one_of(site.zipf(terms, rng.uniform(0.5, 1.1)), rng.lognormal(0, 0.8, terms))
        owners = site.draw_owners(count, sizes, one_of(1, 2, 4) if kind == "tags" else 1)
        if at:
            owners[rng.random(count) > one_of(1, 1, 0.4)] = -1
        lists = site.add_lists(items, owners, f"/{name}-{kind}/{{}}", pager)
        if lists.count < 40:
            site.show(lists, everywhere=rng.random() < 0.5)
        elif not at and rng.random() < 0.5:
            site.show(site.add_lists(lists, _runs(lists, terms // 12), f"/{name}-groups/{{}}"))
        elif not at or rng.random() < 0.4:
            site.add_index(lists, f"/{name}-{kind}", pager)
    if count < 60_000 and rng.random() < 0.15:
        site.add_index(items, f"/{name}-all")
    if count < 60_000 and rng.random() < 0.25:
        listed = range(count - int(count * one_of(1, 1, 0.5, 0.1)), count)
        site.sitemap += [ORIGIN + site.link(items, index) for index in listed]
    if rng.random() < 0.3:
        site.link_neighbours(items)
    if rng.random() < 0.5:
        site.link_related(items, one_of(2, 5, 10), one_of(1, 2, 4))
    if rng.random() < 0.3:
        site.add_views(items, one_of("{path}~print", f"/{name}-photo/{{slug}}"), one_of(1, 0.3))


def _cross_link(site: GeneratedSite, articles: Pages, popularity: NDArray[np.float64]) -> None:
    count = articles.count
    targets = site.draw_owners(count, popularity, 20)
    articles.links.append(lambda i: [site.link(articles, k) for k in targets[i] if k >= 0])
    site.menu.append(site.link(articles, 0))
    sources, places = np.nonzero(targets >= 0)
    graph = csr_array((np.ones(len(sources)), (sources, targets[sources, places])), (count,) * 2)
    site.pages -= count - len(breadth_first_order(graph, 0, return_predecessors=False))


def _runs(pages: Pages, length: int) -> Numbers:
    """For `add_lists`: each list holds the next `length` pages."""
    return np.arange(pages.count) // length


def _days(count: int) -> list[date]:
    return [date(2000, 1, 1) + timedelta(day) for day in range(count)]


def _month_path(index: int) -> str:
    return f"/{2010 + index // 12}/{index % 12 + 1:02}/"


def _word(index: int) -> str:
    return "".join(chr(97 + int(digit)) for digit in f"{index * 7919:05}")
