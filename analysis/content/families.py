"""Families of URLs: those that are spelled alike, such as /index.php?title=*&action=history.

URLs with the same separators and parameter names have one *skeleton*. A value that many of a
skeleton's URLs have in one place is a keyword, like "history". The others are names, like "Paris".
A family is a skeleton with its keywords. "Many" is the square root of the skeleton's URLs: with n
pages and m < n actions, an action stands in n URLs, a name in m, and m < sqrt(n * m) < n.
"""

import re
from array import array
from collections.abc import Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from analysis.content.addresses import TOKEN, VALUE
from analysis.feed.state import CrawlState
from analysis.web.urls import origin_of, past_origin

_FEWEST_FOR_A_KEYWORD = 8
_EXTENSION = re.compile(r"\.[a-zA-Z]\w{1,4}(?=\?|$)")
_BITS = 2**48 - 1  # so that the hashes of a URL add up without overflow

_families: "WeakKeyDictionary[CrawlState, Families]" = WeakKeyDictionary()


class Families:
    """A family is known by a hash: that of its skeleton, plus those of its keywords."""

    def __init__(self) -> None:
        self._hashes = array("q")  # of each URL in turn: its skeleton, then its values
        self._starts = array("q")
        self.query_names = array("q")  # by URL id: a hash of its parameters' names, or 0
        self._keywords: set[int] = set()

    @staticmethod
    def of(state: CrawlState) -> "Families":
        """The one instance for this state, which reads each URL once."""
        families = _families.get(state) or _families.setdefault(state, Families())
        for url in state.urls[len(families._starts) :]:
            families._starts.append(len(families._hashes))
            families._hashes.extend(_hashes(url))
            families.query_names.append(hash(VALUE.sub("", url.partition("?")[2])))
        return families

    def regroup(self) -> NDArray[np.int64]:
        """By URL id: its family, with the keywords learnt anew from all URLs."""
        hashes, starts = np.array(self._hashes), np.array(self._starts)
        _, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        uses = counts[inverse]
        skeleton_uses = np.repeat(uses[starts], np.diff(starts, append=len(hashes)))
        counted = uses >= np.maximum(_FEWEST_FOR_A_KEYWORD, np.sqrt(skeleton_uses))
        self._keywords = set(np.unique(hashes[counted]).tolist())
        counted[starts] = True
        families: NDArray[np.int64] = np.add.reduceat(hashes * counted, starts)
        return families

    def family_of(self, url: str) -> int:
        """For a URL found since the last `regroup`."""
        skeleton, *values = _hashes(url)
        return skeleton + sum(value for value in values if value in self._keywords)


def pattern_of(urls: Sequence[str]) -> str:
    """The spelling that the URLs of a family share, with * where they differ."""
    columns = zip(*(VALUE.split(past_origin(url)) for url in urls), strict=True)
    return "".join(column[0] if len(set(column)) == 1 else "*" for column in columns)


@lru_cache(2**14)
def skeleton_of(url: str) -> int:
    return _hashes(url)[0]


def _hashes(url: str) -> list[int]:
    parts = VALUE.split(address := past_origin(url))
    extension = _EXTENSION.search(address.partition("?")[0])
    skeleton = hash((origin_of(url), extension and extension[0], *parts[::2]))
    values = [
        hash((skeleton, place, value)) & _BITS
        for place, value in enumerate(parts[1::2])
        if value in ("0", "1") or not (value.isdigit() or TOKEN.fullmatch(value))
    ]
    return [skeleton & _BITS, *values]
