"""Generated sites of hard shapes, and their feeds, which are written once and without a network.

A number is the demo's site with about that many pages, of 33 links each.

heavy   5,000 pages of about 150 KB with 400 links, their markup from two manuals
wide    an unfinished crawl of 5,000 pages, with 100 waiting URLs to each
broken  70,000 pages, each with a broken link in its template, and every seventh with its own
"""

import random
import re
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from zlib import crc32

from analysis.feed.reading import Feed
from analysis.feed.records import Ending, Manifest, Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.feed.writing import FeedWriter
from analysis.order.replay import replay
from analysis.web.reading import Job
from analysis.web.responses import Answer
from analysis.web.site import Site
from benchmarks.corpus import CACHE, manual
from sitemeasure.demo.campus import WORDS, Campus

ORIGIN = "http://campus.test"
_PAGES = 5_000


def pages_of(site: str) -> Iterator[tuple[str, str]]:
    """Each page's path and HTML. The wide site has no end, so it has no such list."""
    return Campus(int(site)).pages() if site.isdigit() else _SHAPES[site]()


def _heavy() -> Iterator[tuple[str, str]]:
    files = sorted(file for name in ("python", "sklearn") for file in manual(name).rglob("*.html"))
    texts = [file.read_text() for file in files if 110_000 < file.stat().st_size < 210_000]
    names = ["".join(chr(ord("a") + int(digit)) for digit in f"{n:04}") for n in range(_PAGES)]
    rng = random.Random(0)
    yield "/", "".join(f'<a href="{name}.html">{name}</a>' for name in names)
    for number, name in enumerate(names):
        html = re.sub("<title>|<p>", rf"\g<0>{name} ", texts[number % len(texts)])
        linked = re.sub(r'href="(?!http)[^"]*"', lambda _: f'href="{rng.choice(names)}.html"', html)
        yield f"/{name}.html", linked


def _broken() -> Iterator[tuple[str, str]]:
    for number, (path, html) in enumerate(Campus(70_000).pages()):
        own = f'<a href="/gone{path}">Earlier version</a>' * (number % 7 == 0)
        yield path, html.replace("</main>", f'{own}</main><a href="/imprint">Imprint</a>')


_SHAPES = {"heavy": _heavy, "broken": _broken}


def _wide_page(path: str) -> str:
    rng = random.Random(path)
    title, text = (" ".join(rng.choices(WORDS, k=words)) for words in (4, 80))
    items = (
        f'<li id="i{number}"><a href="/{folder}/{word}-{number}/" title="{word}">{word}</a></li>'
        for folder, word, number in (
            (rng.choice(WORDS[:8]), rng.choice(WORDS), rng.randrange(10**7)) for _ in range(100)
        )
    )
    return (
        f'<!doctype html><html lang="en"><title>{title}</title><body class="{path.split("/")[1]}">'
        f"<main><h1>{title}</h1><p>{text}</p><ul>{''.join(items)}</ul></main>"
    )


def feed_of(site: str, *, is_edited: bool = False) -> Path:
    path = CACHE / "feeds" / (site + "-edited" * is_edited)
    if not path.exists():
        html_at = _wide_page if site == "wide" else dict(pages_of(site)).get
        most_pages = _PAGES if site == "wide" else None
        write_feed(path, partial(_edited, html_at) if is_edited else html_at, most_pages)
    return path


def _edited(html_at: Callable[[str], str | None], path: str) -> str:
    """A new notice in the template changes every page's bytes, and one text in 100 is new."""
    news = f"<p>Corrected in {path}.</p>" * (crc32(path.encode()) % 100 == 0)
    return (html_at(path) or "").replace("</h1>", f"</h1>{news}<p>We are closed on Monday.</p>", 1)


def write_feed(path: Path, html_at: Callable[[str], str | None], most_pages: int | None) -> None:
    """The real frontier gives the order, and the crawl's own reader makes the rows."""
    home, draft = f"{ORIGIN}/", path.with_suffix(".draft")
    site = Site(home, home, "/", subdomains=False)
    shutil.rmtree(draft, ignore_errors=True)
    writer = FeedWriter(Feed.new(draft, Manifest(site=site.name, starts=[home])))

    def fetch(url: str) -> UrlRecord:
        html = html_at(url.removeprefix(ORIGIN)) or ""
        answer = Answer(url, 200 if html else 404, {"content-type": ["text/html"]}, html.encode())
        reading = Job(url, answer).run(site)
        if reading.warc_record:
            reading.row.warc_offset = writer.add_warc_record(reading.warc_record)
            reading.row.warc_length = len(reading.warc_record)
        return reading.row

    for record in replay(CrawlState([home]), fetch):
        writer.add(record)
        if writer.feed.state.count(Outcome.PAGE) == most_pages:
            break
    writer.close(Ending.MAX_PAGES if most_pages else Ending.COMPLETE)
    draft.rename(path)
