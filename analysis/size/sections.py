"""A site's size by top folder."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.catalog import Catalog
from analysis.web.urls import origin_of

_FEWEST_PAGES = 3  # a smaller folder, such as a post's /its-title/, counts as part of "/"


@dataclass(frozen=True)
class Section:
    """A top folder of the site."""

    name: str
    fetched: int
    estimate: int


def list_sections(state: CrawlState, shares: NDArray[Any], total: int) -> tuple[Section, ...]:
    """The largest first. `shares` is by URL id: how many of the `total` pages it stands for."""
    catalog, home = Catalog.of(state), origin_of(state.urls[0])
    folders, names = catalog.rows["top_folder"][catalog.nodes()], list(catalog.top_folders)
    fetched = np.bincount(folders, np.array(state.outcomes, np.uint8) == Outcome.PAGE.code)
    estimates = np.maximum(np.bincount(folders, shares).astype(int), fetched)
    sections = [
        Section(names[folder].removeprefix(home), int(fetched[folder]), int(estimates[folder]))
        for folder in np.flatnonzero(estimates >= _FEWEST_PAGES)
        if names[folder] != f"{home}/"
    ]
    rest = Section(
        "/",
        state.count(Outcome.PAGE) - sum(section.fetched for section in sections),
        total - sum(section.estimate for section in sections),
    )
    sections += [rest] * (rest.estimate > 0)
    return tuple(sorted(sections, key=lambda section: -section.estimate))
