import calendar
import random
import re
import uuid
from datetime import date, timedelta
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import pytest

from analysis.feed.records import Outcome
from sitemeasure.policy.traps.families import pattern_regex
from tests.server import links, tree, word

REAL = tree(30)
FACETS = {word(facet): [word(100 * facet + value) for value in range(3)] for facet in range(1, 13)}


def query(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def years(request):
    year = int(query(request)["y"])
    return f"<h1>Events in {year}</h1>None." + links(f"?y={year + 1}", f"?y={year - 1}", "/")


def months(request):
    year, month, *day = map(int, request.path.split("/")[2:])
    if not 1 <= year <= 9999:
        return None
    if day:
        return f"Nothing on {day[0]} {calendar.month_name[month]}" + links(f"/trap/{year}/{month}")
    near = [divmod(12 * year + month - 1 + step, 12) for step in (-1, 1)]
    days = [f"/trap/{year}/{month}/{number}" for number in (1, 2)]
    return f"{calendar.month_name[month]} {year}" + links(
        *(f"/trap/{y}/{m + 1}" for y, m in near), *days
    )


def babble(request):
    nonsense = "".join(f"<p>{word(random.getrandbits(60))}" for _ in range(5))
    return nonsense + links(str(int(request.path.split("/")[-1]) + 1))


def filters(request):
    chosen = query(request)
    more = [
        f"?{urlencode({**chosen, name: value})}"
        for name in FACETS
        if name not in chosen
        for value in FACETS[name]
    ]
    shown = random.Random(request.path).sample(range(1, 30), 3)
    products = "".join(f"<a href=/p/{number}>{word(number)}</a>" for number in shown)
    return f"<h1>Filtered by {', '.join(chosen.values())}</h1>{products}" + links(*more[:9])


def path_filters(request):
    return "Products" + links(*[f"{name}/" for name in FACETS if name not in request.path][:3])


def numbered_filters(request):
    chosen = query(request)
    return "Products" + links(
        *(f"?{urlencode({**chosen, name: (int(chosen[name]) + 1) % 9})}" for name in chosen)
    )


def named_months(request):
    year, month = int(query(request)["year"]), list(calendar.month_name).index(query(request)["m"])
    return links(f"?m={calendar.month_name[month % 12 + 1]}&year={year + month // 12}&view=grid")


def days_until_2038(request):
    day = date.fromisoformat(request.path.split("/")[-1])
    near = (f"/trap/{day + timedelta(step)}" for step in (-1, 1))
    return f"{day:%A %d %B %Y}: no events" + links(*near) if 1970 <= day.year < 2038 else None


def months_by_name(request):
    name, year = request.path.split("/")[-1].split("-")
    month = list(calendar.month_name).index(name)
    return links(f"{calendar.month_name[month % 12 + 1]}-{int(year) + month // 12}")


def tags(request):
    chosen = request.path.split("/")[-1].split("+")
    more = (sorted([*chosen, name]) for name in FACETS if name not in chosen)
    return "Products" + links(*map("+".join, more))


def nested_logins(request):
    return links(*(f"/trap/{name}?next={quote(request.path, safe='')}" for name in ("in", "up")))


def minted(_):
    return "The same page" + links(f"/trap/{uuid.uuid4()}", f"/trap/{uuid.uuid4()}")


def minted_query(_):
    return "The same page" + links(*(f"/trap/{name}?key={uuid.uuid4().hex}" for name in "ab"))


def site_with(entry, trap):
    def rest(request):
        return trap(request) if request.path.startswith("/trap") else None

    return {**REAL, "/": REAL["/"] + links(entry), "*": rest}


@pytest.mark.parametrize(
    ("entry", "trap", "pattern", "most_kept"),
    [
        ("/trap?y=2020", years, "/trap?y={n}", 1),
        ("/trap/2020/5", months, "/trap/{n}/{n}", 8),
        ("/trap/1", babble, "/trap/{n}", 1),
        ("/trap", filters, "/trap?*", 50),
        ("/trap/", lambda _: "Folder" + links("trap/"), "/trap/*", 1),
        ("/trap/", lambda _: "Folder" + links("a/b/", "c/"), "/trap/*", 8),
        ("/trap/", path_filters, "/trap/*", 30),
        ("/trap?a=0&b=0&c=0&d=0&e=0&f=0", numbered_filters, "/trap?*", 1),
        ("/trap?m=May&year=2020&view=grid", named_months, "/trap?*", 1),
        ("/trap/2020-01-04", days_until_2038, "/trap/{n}-{n}-{n}", 1),
        ("/trap/May-2020", months_by_name, "/trap/{id}-{n}", 1),
        ("/trap/all", tags, "/trap/*", 1),
        ("/trap/", minted, "/trap/{id}", 3),
        ("/trap/", minted_query, "/*key={id}*", 3),
    ],
)
def test_an_endless_site_ends_with_its_trap_named_and_uncounted(
    serve, crawl, entry, trap, pattern, most_kept
):
    server = serve(site_with(entry, trap))
    crawled = crawl(server, max_pages=5000, all=True)  # or some are skipped as variants first
    assert crawled.feed.complete
    assert server.origin + pattern in {verdict.pattern for verdict in crawled.state.verdicts}
    assert set(REAL) <= crawled.pages
    assert len(crawled.pages - set(REAL)) <= most_kept


def test_a_calendar_keeps_its_real_events(serve, crawl):
    def with_events(request):
        year = int(query(request)["y"])
        return years(request) + (links(f"/event/{word(year)}") if year in (2021, 2040) else "")

    routes = site_with("/trap?y=2020", with_events) | {
        f"/event/{word(year)}": "Event" for year in (2021, 2040)
    }
    pages = crawl(serve(routes), max_pages=5000).pages
    assert {
        f"/event/{word(2040)}",
        "/trap?y=2040",
        "/trap?y=2030",
    } <= pages and "/trap?y=2041" not in pages


def test_pagination_without_a_last_page_keeps_its_real_pages(serve, crawl):
    def listing(request):
        number = int(query(request)["page"])
        return (links(f"/post/{number}") if number <= 300 else "No posts") + links(
            f"?page={number + 1}"
        )

    posts = {f"/post/{number}": "Post" for number in range(1, 301)}
    crawled = crawl(serve(site_with("/trap?page=1", listing) | posts), max_pages=5000)
    assert crawled.feed.complete and len(crawled.pages) == len(REAL) + 600


def test_a_trap_that_branches_widely_ends(serve, crawl):
    def stamped(request):
        name = urlsplit(request.path).path.split("/")[-1]
        return name + links(*(f"/trap/{each}?t={uuid.uuid4().hex}" for each in FACETS))

    crawled = crawl(serve(site_with("/trap/first", stamped)), max_time=120)
    assert crawled.feed.complete and len(crawled.pages) < len(REAL) + 3 * len(FACETS)


def test_addresses_that_nest_each_other_end(serve, crawl):
    crawled = crawl(serve(site_with("/trap/in", nested_logins)), max_pages=200)
    assert crawled.feed.complete
    assert {crawled.rows[path].reason for path in crawled.paths(Outcome.LEFT_OUT)} == {
        "holds URLs nested three deep"
    }


def figures(seed):
    return "".join(f"<td>{number}" for number in random.Random(seed).sample(range(90), 8))


def test_readings_stay_though_blank_ones_follow_without_end(serve, crawl):
    def reading(request):
        number = int(query(request)["id"])
        return f"<table>{figures(number) * (number <= 200)}</table>" + links(f"?id={number + 1}")

    crawled = crawl(serve(site_with("/trap?id=1", reading)), max_pages=5000)
    assert crawled.feed.complete and len(crawled.pages) == len(REAL) + 200


def test_a_trap_met_across_two_runs_is_cut_all_the_same(serve, crawl):
    server = serve(site_with("/trap?y=2020", years))
    crawl(server, max_pages=60)
    assert crawl(server, max_pages=5000).pages == {*REAL, "/trap?y=2020"}


def test_keep_with_the_pattern_offered_overrides_the_cut(serve, crawl):
    server = serve(site_with("/trap?y=2020", years))
    keep = pattern_regex(crawl(server).state.verdicts[0].pattern)
    kept = crawl(server, keep=keep, fresh=True, max_pages=300)
    assert len(kept.pages) == 300 and not kept.paths(Outcome.TRAP)


def chain(text_of, name_of="/n/{}".format, length=700):
    paths = ["/", *map(name_of, range(1, length))]
    return {
        path: text_of(number) + links(*paths[number + 1 :][:1]) for number, path in enumerate(paths)
    }


def deep_listings():
    routes = {"/": links("/src/")}
    routes["/src/"] = links(*(f"{word(module)}/" for module in range(40)))
    for module in range(40):
        path = f"/src/{word(module)}/"
        for folder in ["main/", "java/", "org/", "site/", "test/", "core/", "util/", "io/", "net/"]:
            routes[path] = f"Index of {path}" + links(folder)
            path += folder
        routes[path] = f"Index of {path}"
    return routes


def fares():
    stations = [word(number) for number in range(22)]
    paths = {(a, b): f"/fare?from={a}&to={b}" for a in stations for b in stations}
    return {"/": links(paths["wa", "wb"])} | {
        path: f"<table>{figures(path)}</table>" + links(*(paths[b, c] for c in stations))
        for (_, b), path in paths.items()
    }


def api_reference():
    """Classes that inherit the same methods, with the same text."""
    classes = [f"/api/lib.{word(number)}" for number in range(25)]
    routes = {"/": links("/api/"), "/api/": links("lib"), "/api/lib": links(*classes)}
    for name in classes:
        methods = [f"{name}.{word(number)}" for number in range(100, 130)]
        routes |= {name: links(*methods)} | dict.fromkeys(methods, "Inherited")
    return routes


def forum():
    routes = {"/": links(*(f"/topic?t={topic}&start=0&order=asc" for topic in range(30)))}
    for topic in range(30):
        pages = {f"/topic?t={topic}&start={start}&order=asc": start for start in range(0, 200, 10)}
        routes |= {
            path: word(1000 * topic + start) + links(*pages) for path, start in pages.items()
        }
    return routes


@pytest.mark.parametrize(
    "routes",
    [
        chain(word, length=3000),
        chain("Node {}".format),
        chain(lambda _: ""),
        chain("<img src=/photos/{}.jpg>".format, lambda number: f"/photo/{number * 7919 + 10**9}"),
        chain(word, lambda number: f"/events?year={1900 + number}"),
        {path: re.sub("^w[a-j]+", "", page) for path, page in tree(4000).items()},
        {
            "/": links("docs/"),
            "/docs/": links("docs/"),
            "/docs/docs/": links("docs/"),
            "/docs/docs/docs/": "Docs",
        },
        chain("Item {}".format, lambda number: f"/item?cat={number % 7}&id={number}&view=1"),
        chain("Result {}".format, lambda number: f"/result/{uuid.UUID(int=number * 7**40)}"),
        deep_listings(),
        forum(),
        api_reference(),
        fares(),
    ],
    ids=[
        "articles",
        "numbers",
        "blank",
        "photos",
        "years",
        "nodes",
        "docs",
        "query",
        "ids",
        "listings",
        "forum",
        "api",
        "fares",
    ],
)
def test_no_real_page_is_lost(serve, crawl, routes):
    crawled = crawl(serve(routes))
    assert crawled.pages == set(routes) and not crawled.state.verdicts
