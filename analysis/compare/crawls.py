"""One side of a comparison: a feed, and what has been worked out about its pages."""

import re
from collections import Counter
from functools import cached_property

import numpy as np

from analysis.content.pages import find_content
from analysis.content.texts import MainTexts
from analysis.feed.graph import LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome, UrlRecord
from analysis.feed.state import NO_URL
from analysis.web.urls import origin_of, past_origin

_TITLE_SEPARATOR = re.compile(r"\s+[-\N{EN DASH}\N{EM DASH}|·»«:]+\s+")


class Crawl:
    def __init__(self, feed: Feed) -> None:
        self.feed, self.state = feed, feed.state
        self.graph = LinkGraph.of(feed.state)
        self.content = find_content(feed.state)
        self.texts = MainTexts(feed.state)
        self.pages: list[int] = np.flatnonzero(self.content.is_content).tolist()
        self.home = int(self.graph.starts[0])

    def row(self, url_id: int) -> UrlRecord:
        return self.state.rows[url_id] or UrlRecord(self.state.urls[url_id], Outcome.WAITING)

    def find(self, url: str) -> int:
        return self.state.ids.get(url, NO_URL)

    def headline(self, url_id: int) -> tuple[str, ...]:
        """The title less the site's name, which a new site may write otherwise."""
        return tuple(part for part in self._title_parts(url_id) if part not in self._site_name)

    def _title_parts(self, url_id: int) -> list[str]:
        title = self.row(url_id).title
        return _TITLE_SEPARATOR.split(title.casefold()) if title else []

    @cached_property
    def _site_name(self) -> set[str]:
        parts = Counter(part for page in self.pages for part in {*self._title_parts(page)})
        return {part for part, pages in parts.items() if pages > max(1, len(self.pages) // 2)}


def relocate(url: str, old_home: str, new_home: str) -> str:
    """The same address on the new site. Each home is a site's origin and its folder."""
    origin = origin_of(new_home)
    if origin_of(url) != origin_of(old_home):  # on a subdomain
        return url
    moved = origin + past_origin(url)
    if moved.startswith(new_home) or not url.startswith(old_home):
        return moved
    return new_home + url.removeprefix(old_home)


def home_of(feed: Feed) -> str:
    return origin_of(feed.manifest.starts[0]) + feed.manifest.folder
