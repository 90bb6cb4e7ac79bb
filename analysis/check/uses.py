"""Everything that a feed's pages link to or embed, and what the feed alone says is broken."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Document, Element

from analysis.check.result import Check, Fault, Kind, Place
from analysis.content.pages import find_content, is_software_link
from analysis.feed.faults import MALFORMED, reasons_by_url
from analysis.feed.graph import LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import LinkKind, Outcome, UrlRecord, fault_in_words
from analysis.feed.warc import read_page
from analysis.web import markup, urls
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
_SRCSET = re.compile(r"[\s,]*(\S*[^\s,])(?:,|\s+[^,]*|$)")
# The top of the page, an app's route or state, and a text fragment name no element.
_NEEDS_NO_ELEMENT = re.compile(r"(?:top)?$|[!/?]|:~:|.*=", re.IGNORECASE)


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
        self._troubles = self._troubles_in_the_feed()
        self.places: dict[Use, list[Place]] = defaultdict(list)
        self._found: dict[Use, Trouble] = {}
        # By the id of a page: the links to each of its fragments.
        self._fragments: dict[int, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
        for record in feed.records():
            if isinstance(record, UrlRecord) and record.links:
                self._add_links(record)
        with feed.open_warc() as warc:
            for page in self._state.rows_with(Outcome.PAGE):
                self._add_markup(page, *markup.parse(*read_page(warc, page)))

    def unasked(self, *, outside: bool) -> list[Use]:
        """What only a request can tell about: on the site's own hosts, or else on all others."""
        return [
            use
            for use in self.places
            if use not in self._found and self._site.serves(use.url) != outside
        ]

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
            outside_urls=len({use.url for use in self.unasked(outside=True)}),
            broken=[each for each in faults if found[Use(each.kind, each.url)].is_certain],
            could_not_tell=[
                each for each in faults if not found[Use(each.kind, each.url)].is_certain
            ],
            log_bytes=self._feed.log_bytes,
        )

    def _troubles_in_the_feed(self) -> dict[str, Trouble]:
        unanswered = self._state.rows_with(Outcome.BLOCKED, Outcome.FAILED)
        troubles = {
            row.url: Trouble(fault_in_words(row.outcome, row.reason), is_certain=False)
            for row in unanswered
        }
        broken = reasons_by_url(self._state, self._graph)
        return troubles | {url: Trouble(reason) for url, reason in broken.items()}

    def _add_links(self, page: UrlRecord) -> None:
        state, final = self._state, self._graph.final
        if state.outcome(state.ids[page.url]) is not Outcome.PAGE:
            return
        for link in page.links:
            url = link.target or ""
            if link.kind is LinkKind.INVALID:
                self._add(Use(Kind.LINK, link.href), page, link.href, link.text, Trouble(MALFORMED))
            elif link.kind is LinkKind.EXTERNAL:
                self._add(Use(Kind.OUTSIDE, url), page, link.href, link.text)
            elif trouble := self._troubles.get(url) if link.kind is LinkKind.SITE else None:
                self._add(Use(Kind.LINK, url), page, link.href, link.text, trouble)
            elif "#" in link.href and url in state.ids:
                fragment = link.href.partition("#")[2].strip().partition(":~:")[0]
                if not _NEEDS_NO_ELEMENT.match(fragment):
                    place = Place(page.url, link.href, link.text)
                    self._fragments[int(final[state.ids[url]])][fragment].append(place)

    def _add_markup(self, page: UrlRecord, document: Document, encoding: str) -> None:
        target_of = markup.resolver_of(page.url, document, encoding, self._site)
        for element in document.remove("template").iter_elements(_EMBEDDING):
            for kind, href in _embedded(element):
                url, _ = target_of(href)
                if url is None or urls.split(url):
                    trouble = None if url else Trouble(MALFORMED)
                    self._add(
                        Use(kind, url or href), page, href, element.attr("alt") or "", trouble
                    )
        if wanted := self._fragments.pop(self._state.ids[page.url], None):
            names = {element.attr("id") for element in document.select("[id]")}
            names.update(element.attr("name") for element in document.select("a[name]"))
            for fragment, places in wanted.items():
                if fragment not in names and unquote(fragment) not in names:
                    use = Use(Kind.FRAGMENT, f"{page.url}#{fragment}")
                    self.places[use], self._found[use] = places, Trouble("no such id on the page")

    def _add(
        self, use: Use, page: UrlRecord, href: str, text: str, trouble: Trouble | None = None
    ) -> None:
        self.places[use].append(Place(page.url, href, text))
        if trouble:
            self._found[use] = trouble

    def _fault(self, use: Use, trouble: Trouble) -> Fault:
        state, content = self._state, find_content(self._state)
        target = state.ids.get(use.url)

        def is_the_softwares(place: Place) -> bool:
            page = state.ids[place.page]
            return content.is_variant[page] or bool(
                target and is_software_link(state, page, target)
            )

        places = sorted(self.places[use], key=lambda place: (is_the_softwares(place), place.page))
        return Fault(use.kind, use.url, trouble.reason, places, bool(is_the_softwares(places[0])))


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
