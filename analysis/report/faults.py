"""The faults that a crawl has met, grouped so that one change mends each. The worst come first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from msgspec.structs import astuple

from analysis.check.result import Check, Fault, Kind
from analysis.content.pages import Content, is_software_link
from analysis.content.variants import Reason
from analysis.feed.faults import broken_links, why_broken
from analysis.feed.graph import LinkGraph, Traits
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL, CrawlState
from analysis.types.counting import SiteTypes
from analysis.types.templates import NO_TYPE

Key = TypeVar("Key")

_FEWEST_FOR_A_TEMPLATE = 5  # pages
_PERMANENT = {301, 308}


@dataclass(frozen=True)
class Way:
    """One way in which a link is written, and the pages that write it so."""

    href: str
    text: str
    pages: list[int]


@dataclass(frozen=True)
class DeadAddress:
    address: str
    reason: str
    ways: list[Way] = field(default_factory=list)
    kind: Kind = Kind.LINK


@dataclass(frozen=True)
class Breakage:
    """One dead address, or all those that one link of a template leads to."""

    targets: list[DeadAddress]
    pages: int
    template: list[str]  # the page types that nearly always have it
    label: str = ""  # what the links to several addresses have in common

    @property
    def kind(self) -> Kind:
        return self.targets[0].kind


@dataclass(frozen=True)
class RedirectChain:
    hops: list[str]
    is_temporary: bool
    pages: list[int]


@dataclass(frozen=True)
class Copies:
    original: int
    copies: list[int]


@dataclass(frozen=True)
class Faults:
    broken: list[Breakage]
    in_screens: list[Breakage]  # the software wrote these, and no editor
    check: Check | None  # the last run of `sitemeasure check`, whose finds are among those two
    dead: list[DeadAddress]  # named by a sitemap or the user's list
    orphans: list[int]
    orphans_unchecked: str | None  # why
    copies: list[Copies]
    redirects: list[RedirectChain]

    @property
    def count(self) -> int:
        """A link that redirects still works, and those in screens are no editor's to mend."""
        return len(self.broken) + len(self.dead) + len(self.orphans) + len(self.copies)


def find_faults(feed: Feed, traits: Traits, content: Content, types: SiteTypes) -> Faults:
    state = feed.state
    by_editors, by_software = _linked_dead(feed, traits.graph, content)
    check = Check.of_feed(feed)
    for fault in check.broken if check else ():
        if fault.kind is not Kind.LINK:
            (by_software if fault.in_software else by_editors).append(
                _checked(fault, state, content)
            )
    unchecked = None
    if not any(state.listed):
        unchecked = "no sitemap lists the site's pages"
    elif not feed.complete:
        unchecked = "the crawl did not finish"
    return Faults(
        _group_by_cause(by_editors, types),
        _group_by_cause(by_software, types),
        check,
        _listed_dead(state, traits.graph),
        [] if unchecked else np.flatnonzero(traits.is_orphan & content.is_content).tolist(),
        unchecked,
        _copies(content),
        _redirect_chains(state, traits, content),
    )


def _linked_dead(
    feed: Feed, graph: LinkGraph, content: Content
) -> tuple[list[DeadAddress], list[DeadAddress]]:
    """Those that an editor linked to, and those that only the software does."""
    state = feed.state
    ways: dict[tuple[str, str], dict[tuple[str, str], dict[int, None]]]
    ways = defaultdict(lambda: defaultdict(dict))
    for page, link, reason in broken_links(feed, graph):
        ways[link.target or link.href, reason][link.href, link.text][state.ids[page]] = None

    by_editors: list[DeadAddress] = []
    by_software: list[DeadAddress] = []
    for (address, reason), written in ways.items():
        target = state.ids.get(address)
        own = {
            way: [
                page
                for page in pages
                if content.is_content[page]
                and (target is None or not is_software_link(state, page, target))
            ]
            for way, pages in written.items()
        }
        is_editors = any(own.values())
        kept = [Way(*way, list(pages)) for way, pages in (own if is_editors else written).items()]
        kept = sorted((way for way in kept if way.pages), key=lambda way: -len(way.pages))
        (by_editors if is_editors else by_software).append(DeadAddress(address, reason, kept))
    return by_editors, by_software


def _checked(fault: Fault, state: CrawlState, content: Content) -> DeadAddress:
    places = [((href, text), state.ids[page]) for page, href, text in map(astuple, fault.places)]
    on_content = [(way, page) for way, page in places if content.is_content[page]]
    ways = [Way(*way, pages) for way, pages in _grouped(on_content or places).items()]
    return DeadAddress(fault.url, fault.reason, ways, fault.kind)


def _listed_dead(state: CrawlState, graph: LinkGraph) -> list[DeadAddress]:
    is_listed = np.array(state.listed, bool)
    is_listed[state.starts] = True
    dead = np.flatnonzero(is_listed & graph.is_broken[graph.final]).tolist()
    return [DeadAddress(state.urls[each], why_broken(state, graph, each)) for each in dead]


def _group_by_cause(addresses: list[DeadAddress], types: SiteTypes) -> list[Breakage]:
    def as_link(targets: list[DeadAddress], label: str = "") -> Breakage:
        pages = list({page for each in targets for way in each.ways for page in way.pages})
        held = Counter(types.type_of[pages].tolist())
        template = [
            types.types[index].name
            for index, count in held.most_common()
            if index != NO_TYPE
            and count >= max(_FEWEST_FOR_A_TEMPLATE, 0.8 * types.types[index].fetched)
        ]
        return Breakage(targets, len(pages), template, label)

    # A template may build a different address on each page, with the same href or the same text.
    links = [as_link([each]) for each in addresses]
    labellers: list[Callable[[Way], str]] = [lambda way: way.href, lambda way: way.text]
    for label_of in labellers:
        alike = defaultdict(list)
        for link in links:
            labels = {label_of(way) for way in link.targets[0].ways}
            is_loose = not link.template and len(labels) == 1
            alike[link.kind, labels.pop() if is_loose else ""].append(link)
        links = []
        for (_, label), each in alike.items():
            joined = label and each[1:] and as_link([link.targets[0] for link in each], label)
            links += [joined] if joined and joined.template else each
    return sorted(links, key=lambda link: (-link.pages, link.targets[0].address))


def _copies(content: Content) -> list[Copies]:
    is_copy = np.equal(content.reason, Reason.DUPLICATE) & np.not_equal(content.variant_of, NO_URL)
    copies = np.flatnonzero(is_copy).tolist()
    groups = _grouped(zip(content.variant_of[copies].tolist(), copies, strict=True))
    return sorted((Copies(*each) for each in groups.items()), key=lambda each: -len(each.copies))


def _redirect_chains(state: CrawlState, traits: Traits, content: Content) -> list[RedirectChain]:
    """Those that a content page links to, and that end at a page or a file."""
    graph = traits.graph
    works = np.isin(graph.outcomes[graph.final], [Outcome.PAGE.code, Outcome.FILE.code])
    sources = np.repeat(np.array(state.order), np.diff(state.link_bounds))
    targets = np.array(state.link_targets, np.int32)
    chosen = (works & (graph.outcomes == Outcome.REDIRECT.code))[targets]
    chosen &= content.is_content[sources]
    pages = _grouped(zip(targets[chosen].tolist(), sources[chosen].tolist(), strict=True))
    chains = [
        RedirectChain(list(_hops(state, start)), row.status not in _PERMANENT, each)
        for start, each in pages.items()
        if (row := state.rows[start])
    ]
    return sorted(chains, key=lambda each: (-len(each.hops), each.is_temporary, -len(each.pages)))


def _hops(state: CrawlState, url_id: int) -> Iterator[str]:
    yield state.urls[url_id]
    while url_id in state.redirects:
        url_id = state.redirects[url_id]
        yield state.urls[url_id]


def _grouped(pairs: Iterable[tuple[Key, int]]) -> dict[Key, list[int]]:
    """Each key's values, without repeats."""
    groups = defaultdict(list)
    for key, value in dict.fromkeys(pairs):
        groups[key].append(value)
    return groups
