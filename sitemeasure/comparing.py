"""Comparing an old feed or list of URLs with a new feed, or with a site that is crawled for it."""

import re
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from analysis.compare.comparison import compare_feeds, compare_list, old_urls
from analysis.compare.crawls import home_of, relocate
from analysis.compare.result import Comparison
from analysis.errors import SitemeasureError, UsageError
from analysis.feed.reading import Feed, find_feeds, only_feed
from analysis.userfiles import read_list
from analysis.web import urls
from analysis.web.scripts import hash_route
from sitemeasure.client import CrawlResult
from sitemeasure.folder import feed_path
from sitemeasure.options import is_site
from sitemeasure.start import Start

# Within the folder of feeds, so that the crawl of a new site never replaces the old feed.
COMPARED = "compared"
_RESUMED_SECONDS = 24 * 3600  # after a longer pause, the new site may have been mended
_OLD_HEADING = r"url|(?:old|from|source)(?:[ _-]?(?:url|address|path)s?)?"  # as in a redirect map
_SITE_OF_AN_ADDRESS = re.compile(r"(?:\w+:)?//[^/?]*|[\w-]+(?:[.:][\w-]+)+(?=/)")

Crawler = Callable[[Mapping[str, Any]], CrawlResult]


def compare_sources(
    old: Path, new: str, options: Mapping[str, Any], crawl: Crawler, tell: Callable[[str], None]
) -> list[Comparison]:
    """`new` is a path to feeds or a site's address. `options` are those of its crawl."""
    if options and not is_site(new):
        raise UsageError(f"{new} is not crawled, so it takes no {min(options)}. Name a site.")
    if not old.exists():
        raise UsageError(f"{old} is no feed and no list of URLs. Crawl the old site first.")
    if old.is_dir():
        if not is_site(new):
            olds, news = (list(map(Feed.open, find_feeds(path))) for path in (old, Path(new)))
            return [compare_feeds(*pair) for pair in _paired(olds, news, tell)]
        feed, start = only_feed(old), Start.parse(new)
        asked = _ask(new, old_urls(feed, _home(start)), options, crawl, feed.path)
        return [compare_feeds(feed, asked, asked=True)]

    listed = read_list(old, heading=_OLD_HEADING)
    for note in listed.notes:
        tell(note)
    if is_site(new):
        home = _home(Start.parse(new))
        feed = _ask(new, [_on(home, each) for each in listed.addresses], options, crawl, old)
    else:
        feed = only_feed(Path(new))
    pairs = [(address, _on(home_of(feed), address)) for address in listed.addresses]
    return [compare_list(old.name, pairs, feed)]


def _ask(
    site: str, asked: list[str], options: Mapping[str, Any], crawl: Crawler, old: Path
) -> Feed:
    """Crawl the new site from each of the old URLs, and from its home page."""
    feeds = Path(options.get("feeds") or "feeds") / COMPARED
    path = feed_path(feeds, Start.parse(site))
    if path.resolve() == old.resolve():
        raise UsageError(f"The new crawl would replace {old}. Name another folder for feeds.")
    # A second run must see the redirects that were added since. Only a stopped one goes on.
    goes_on = False
    with suppress(SitemeasureError):
        earlier = Feed.open(path)
        pause = time.time() - earlier.log_path.stat().st_mtime
        goes_on = pause < _RESUMED_SECONDS and not earlier.complete
    with tempfile.TemporaryDirectory() as folder:
        starts = Path(folder) / "the old URLs.tsv"
        # As a table, or a comma in a URL might be taken for a separator.
        rows = (f"{number}\t{url}\n" for number, url in enumerate(asked, 1))
        starts.write_text("".join(["row\turl\n", *rows]), encoding="utf-8")
        own = {"domain": site, "feeds": feeds, "urls": starts if asked else None}
        result = crawl({"fresh": not goes_on, **options, **own})
    if result.error or not result.feed:
        raise result.error or SitemeasureError("The crawl was stopped before its first page.")
    return result.feed


def _home(start: Start) -> str:
    return urls.origin_of(start.url) + start.folder


def _on(home: str, address: str) -> str:
    """A URL or a path from a list, on the site whose origin and folder are `home`."""
    site, root = _SITE_OF_AN_ADDRESS.match(address), f"{urls.origin_of(home)}/"
    url = urls.resolve(root, root + address[site.end() if site else 0 :].removeprefix("/")) or root
    moved = relocate(root[:-1] + urls.clean(urls.past_origin(url)), root, home)
    return urls.with_route(moved, hash_route(address) or "")


def _paired(
    olds: list[Feed], news: list[Feed], tell: Callable[[str], None]
) -> list[tuple[Feed, Feed]]:
    if len(olds) == len(news) == 1:
        return [(olds[0], news[0])]
    before, after = ({urls.without_www(each.site): each for each in side} for side in (olds, news))
    if not (shared := sorted(before.keys() & after.keys())):
        raise UsageError("No site has a feed on both sides. Name one old feed and one new one.")
    if alone := sorted(before.keys() ^ after.keys()):
        tell(f"Not compared, as only one side has them: {', '.join(alone)}.")
    return [(before[site], after[site]) for site in shared]
