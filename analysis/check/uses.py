"""Everything that a feed's pages link to or embed, and what the feed alone says is broken."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from turbohtml import Document, Element

from analysis.check.result import Check, Fault, Kind, Place
from analysis.content.pages import find_content, is_software_link
from analysis.feed.faults import MALFORMED, pages_with_links, reasons_by_url
from analysis.feed.graph import LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import Link, LinkKind, Outcome
from analysis.feed.warc import read_page
from analysis.web import markup
from analysis.web.site import Site

_EMBEDDING = (
    "img",
    "script",
    "link",
    "source",
    "video",
    "audio",
    "track",
    "embed",
    "object",
    "input",
)
_LINK_KINDS = {"stylesheet": Kind.STYLE, "icon": Kind.IMAGE, "modulepreload": Kind.SCRIPT}
# A candidate is a URL, which may hold commas but not end in one, and then its size.
_SRCSET = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|\s+[^,]*|$)")
# The top of the page, an app's route or state, and a text fragment name no element.
_NEEDS_NO_ELEMENT = re.compile(r"(?:top)?$|[!/?]|:~:|.*=", re.IGNORECASE)

# The ids of the pages that use a URL, by href and text. A template repeats those on every page.
_Places = dict[tuple[str, str], list[int]]


class Use(NamedTuple):
    kind: Kind
    url: str


class Trouble(NamedTuple):
    reason: str
    is_certain: bool = True  # if not, a visitor may well get through


class Uses:
    def __init__(self, feed: Feed, site: Site) -> None:
        self._feed, self._site, self._state = feed, site, feed.state
        self._graph = LinkGraph.of(feed.state)
        self._dead_links = reasons_by_url(self._state, self._graph)
        self._doubtful_links = self._links_to_ask_again()
        self._places: dict[Use, _Places] = defaultdict(_no_places)
        self._found: dict[Use, Trouble] = {}  # without a request
        # By the id of a page: the links to each of its fragments.
        self._fragments: dict[int, dict[str, _Places]] = defaultdict(
            lambda: defaultdict(_no_places)
        )

    def read(self) -> Iterator[int]:
        """Read the feed's links, and then its HTML. Yields how many pages are done."""
        for page in pages_with_links(self._feed):
            self._add_links(self._state.ids[page.url], page.links)
            yield 0
        with self._feed.open_warc() as warc:
            for done, page in enumerate(self._state.rows_with(Outcome.PAGE), 1):
                self._add_markup(page.url, *markup.parse(*read_page(warc, page)))
                yield done

    def to_ask(self, *, outside: bool) -> list[Use]:
        """What only a request can tell about: on the site's own hosts, or else on all others."""
        return [
            use
            for use in self._places
            if use not in self._found and self._site.serves(use.url) != outside
        ]

    def first_page(self, use: Use) -> str:
        return self._state.urls[next(iter(self._places[use].values()))[0]]

    def check(self, troubles: Mapping[Use, Trouble], *, outside: bool) -> Check:
        """`troubles` is what the requests have found."""
        state, found = self._state, {**self._found, **troubles}
        faults = sorted(
            (self._fault(use, trouble) for use, trouble in found.items()),
            key=lambda fault: (fault.in_software, -len(fault.places), fault.url),
        )
        return Check(
            site=self._feed.site,
            date=time.strftime("%Y-%m-%d", time.gmtime()),
            pages_checked=state.count(Outcome.PAGE),
            urls_waiting=state.count(Outcome.WAITING),
            outside=outside,
            outside_urls=len({use.url for use in self.to_ask(outside=True)}),
            broken=[each for each in faults if found[Use(each.kind, each.url)].is_certain],
            could_not_tell=[
                each for each in faults if not found[Use(each.kind, each.url)].is_certain
            ],
            log_bytes=self._feed.log_bytes,
        )

    def _links_to_ask_again(self) -> set[str]:
        """Those whose answer to the crawl may have been an outage's or a ban's."""
        state = self._state
        rows = state.rows_with(Outcome.FAILED, Outcome.BLOCKED, Outcome.BROKEN)
        ends = [
            state.ids[row.url]
            for row in rows
            if row.outcome is not Outcome.BROKEN or row.is_refusal
        ]
        return {state.urls[url_id] for url_id in np.flatnonzero(np.isin(self._graph.final, ends))}

    def _add_links(self, page: int, links: Iterable[Link]) -> None:
        for link in links:
            url, written = link.target or "", (link.href, link.text)
            if link.kind is LinkKind.INVALID:
                self._add(Use(Kind.LINK, link.href), page, written, MALFORMED)
            elif link.kind is LinkKind.EXTERNAL:
                self._add(Use(Kind.OUTSIDE, url), page, written)
            elif link.kind is LinkKind.SITE and url in self._doubtful_links:
                self._add(Use(Kind.LINK, url), page, written)
            elif link.kind is LinkKind.SITE and url in self._dead_links:
                self._add(Use(Kind.LINK, url), page, written, self._dead_links[url])
            elif "#" in link.href and url in self._state.ids:
                fragment = link.href.partition("#")[2].strip().partition(":~:")[0]
                if not _NEEDS_NO_ELEMENT.match(fragment):
                    target = int(self._graph.final[self._state.ids[url]])
                    self._fragments[target][fragment][written].append(page)

    def _add_markup(self, page_url: str, document: Document, encoding: str) -> None:
        page = self._state.ids[page_url]
        target_of = markup.resolver_of(page_url, document, encoding, self._site)
        for element in document.remove("template").iter_elements(_EMBEDDING):
            for kind, href in _embedded(element):
                (url, link_kind), written = target_of(href), (href, element.attr("alt") or "")
                if url is None:
                    self._add(Use(kind, href), page, written, MALFORMED)
                elif link_kind is not LinkKind.NON_HTTP:
                    self._add(Use(kind, url), page, written)
        if wanted := self._fragments.pop(page, None):
            names = {element.attr("id") for element in document.select("[id]")}
            names.update(element.attr("name") for element in document.select("a[name]"))
            for fragment, places in wanted.items():
                if fragment not in names and unquote(fragment) not in names:
                    use = Use(Kind.FRAGMENT, f"{page_url}#{fragment}")
                    self._places[use], self._found[use] = places, Trouble("no such id on the page")

    def _add(self, use: Use, page: int, written: tuple[str, str], why_broken: str = "") -> None:
        self._places[use][written].append(page)
        if why_broken:
            self._found[use] = Trouble(why_broken)

    def _fault(self, use: Use, trouble: Trouble) -> Fault:
        state, content = self._state, find_content(self._state)
        target = state.ids.get(use.url)

        def is_the_softwares(page: int) -> bool:
            return bool(
                content.is_variant[page] or (target and is_software_link(state, page, target))
            )

        ranked = sorted(
            (is_the_softwares(page), state.urls[page], *written)
            for written, pages in self._places[use].items()
            for page in pages
        )
        places = [Place(page, href, text) for _, page, href, text in ranked]
        return Fault(use.kind, use.url, trouble.reason, places, ranked[0][0])


def _no_places() -> _Places:
    return defaultdict(list)


def _embedded(element: Element) -> Iterator[tuple[Kind, str]]:
    """The addresses that a browser would load for the element."""
    tag, attr = element.tag, element.attr
    if tag == "link":
        kinds = filter(None, map(_LINK_KINDS.get, (attr("rel") or "").lower().split()))
        found = [(kind, attr("href")) for kind in kinds]
    elif tag == "input":
        found = [(Kind.IMAGE, attr("src"))] if (attr("type") or "").lower() == "image" else []
    else:
        kind = {"img": Kind.IMAGE, "script": Kind.SCRIPT}.get(tag, Kind.MEDIA)
        images = [attr("poster"), *_SRCSET.findall(attr("srcset") or "")]
        found = [(kind, attr("data" if tag == "object" else "src"))]
        found += [(Kind.IMAGE, image) for image in images]
    return iter({(kind, href.strip()): 0 for kind, href in found if href and href.strip()})
