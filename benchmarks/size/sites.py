"""A site as a link graph, which answers a replayed crawl."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from analysis.feed.graph import LinkGraph
from analysis.feed.reading import Feed, find_feeds
from analysis.feed.records import Link, LinkKind, Outcome, SitemapRecord, UrlRecord
from analysis.feed.state import CrawlState
from analysis.order.replay import replay
from analysis.size.model import Model
from benchmarks.size.generated import GeneratedSite

Nodes = NDArray[np.intp]


@dataclass(frozen=True)
class Site:
    """Node 0 is the home page. A redirect is a node with one link, which leads to a page."""

    name: str
    urls: list[str]
    status: NDArray[np.uint8]
    sources: Nodes  # one entry per hyperlink, by source and then in page order
    targets: Nodes
    listed: Nodes = field(default_factory=lambda: np.zeros(0, np.intp))  # by its sitemap

    @classmethod
    def of(
        cls, name: str, urls: list[str], status: Nodes, sources: Nodes, targets: Nodes
    ) -> "Site":
        by_source = np.argsort(sources, kind="stable")
        return cls(name, urls, status.astype(np.uint8), sources[by_source], targets[by_source])

    @classmethod
    def of_graph(cls, path: Path) -> "Site":
        """From an .npz file with `urls`, `is_page`, and `src` and `dst` for each hyperlink."""
        with np.load(path) as graph:
            urls = [url.decode() for url in graph["urls"]]
            status = np.where(graph["is_page"], Outcome.PAGE.code, Outcome.BROKEN.code)
            return cls.of(path.stem, urls, status, graph["src"], graph["dst"])

    @classmethod
    def of_feed(cls, path: Path) -> "Site":
        """From a finished crawl. Its redirects are followed, and its sitemaps left out."""
        state = Feed.open(path).state
        graph = LinkGraph.of(state)
        status = np.where(graph.is_page, Outcome.PAGE.code, Outcome.BROKEN.code)
        return cls.of(path.name, state.urls, status, graph.sources, graph.targets)

    @cached_property
    def nodes(self) -> dict[str, int]:
        return {url: node for node, url in enumerate(self.urls)}

    @cached_property
    def distinct_links(self) -> Nodes:
        """A row of sources, and one of targets."""
        return np.array(self._adjacency.nonzero())

    @cached_property
    def final(self) -> Nodes:
        """By node: itself, or where it redirects to."""
        final, redirects = np.arange(len(self.urls)), self.status == Outcome.REDIRECT.code
        final[redirects] = self.targets[self._bounds[:-1][redirects]]
        return final

    @cached_property
    def depths(self) -> NDArray[np.float64]:
        return dijkstra(self._adjacency, indices=[0, *self.listed], unweighted=True, min_only=True)

    @cached_property
    def is_page(self) -> NDArray[np.bool_]:
        """By node: whether it is a page that a whole crawl would find."""
        return np.isfinite(self.depths) & (self.status == Outcome.PAGE.code)

    @cached_property
    def pages(self) -> int:
        return int(self.is_page.sum())

    @cached_property
    def internal_targets(self) -> Nodes:
        targets = self.final[self.targets[self.is_page[self.sources]]]
        return targets[self.is_page[targets]]

    @property
    def links(self) -> int:
        return len(self.internal_targets)

    @property
    def start(self) -> str:
        return self.urls[0]

    @property
    def sitemap(self) -> list[str]:
        return [self.urls[node] for node in self.listed]

    def fetch(self, url: str) -> UrlRecord:
        if (node := self.nodes.get(url)) is None:
            return UrlRecord(url, Outcome.BROKEN, status=404)
        links = tuple(self._link_to[self.targets[self._bounds[node] : self._bounds[node + 1]]])
        if self.status[node] == Outcome.REDIRECT.code:
            return UrlRecord(url, Outcome.REDIRECT, redirect=links[0])
        return UrlRecord(url, list(Outcome)[self.status[node]], links=links)

    @cached_property
    def _bounds(self) -> Nodes:
        return np.searchsorted(self.sources, np.arange(len(self.urls) + 1))

    @cached_property
    def _adjacency(self) -> csr_array:
        links = np.ones(len(self.sources), bool)
        return csr_array((links, (self.sources, self.targets)), (len(self.urls),) * 2)

    @cached_property
    def _link_to(self) -> NDArray[np.object_]:
        return np.fromiter((Link(url, url, LinkKind.SITE) for url in self.urls), object)


def crawl(
    site: Site | GeneratedSite, stops: Iterable[float], model: Model, *, seed: int, in_flight: int
) -> Iterator[tuple[float, CrawlState]]:
    """Replay `sitemeasure size`, and yield its state at each of these rising request counts."""
    state, stops = CrawlState([site.start]), iter(stops)
    stop = next(stops, None)
    sitemaps = [SitemapRecord("sitemap", entries=tuple(site.sitemap))]
    records = replay(
        state,
        site.fetch,
        sitemaps=sitemaps,
        in_flight=in_flight,
        seed=seed,
        survey=True,
        model=model,
    )
    for requests, _ in enumerate(records, start=1):
        while stop is not None and requests >= stop and state.count(Outcome.WAITING):
            yield stop, state
            stop = next(stops, None)
        if stop is None:
            return


@cache
def unseen_sites() -> frozenset[str]:
    """Those that have no part in the design or the fit."""
    with Path(__file__).with_name("sources.csv").open() as table:
        return frozenset(row["site"] for row in csv.DictReader(table) if row["use"] == "unseen")


def load_sites(folder: Path) -> Iterator[Site]:
    """The .npz graphs in a folder, or else its feeds."""
    graphs = sorted(folder.glob("*.npz"))
    return map(Site.of_graph, graphs) if graphs else map(Site.of_feed, find_feeds(folder))
