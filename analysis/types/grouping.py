"""Grouping pages by the template that made them.

Pages of one template differ by optional blocks, such as comments or a pager: one page has
features that another lacks. Pages of two templates differ both ways: each kind has features that
the other never has. So a sample is cut into many small, pure groups, and these are joined
until every two that remain differ both ways. The other pages go to the nearest small group.
"""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from analysis.feed.graph import Ids
from analysis.types.patterns import WORD, Outline
from analysis.types.sketch import ARTICLE_CLASS, BODY_CLASS, hash_feature, split_sketch

Matrix = NDArray[np.float32]

_SAMPLE = 2000
_SMALL_GROUPS = 80
_RARE = 0.003  # a feature on fewer of the sample's pages belongs to their text
_CHUNK = 2048

# The terms of `_distances`. Groups are joined while they are closer than 1.
_SHARPNESS = 8
_FLOOR = 0.05
_SAME_URLS, _OTHER_URLS = 0.7, 2.0
_FEW_PAGES = 2

# The body classes with which a CMS states a page's type outright.
_STATED_TYPE = re.compile(r"(?:node-type-|(?<=\.single )\.single-)(\S+)")


def group_pages(outlines: Sequence[Outline], sketches: Sequence[bytes]) -> Ids:
    """A number for each page, equal for those of one template. Their order plays no part."""
    sample = _draw_sample(outlines, sketches)
    features = [_features(sketches[page], outlines[page].name) for page in sample]
    columns = _telling_features(features)
    has = _to_matrix(features, columns)
    space = _Space(has)
    small = space.cut(_SMALL_GROUPS)
    spelled = [_url_features(outlines[page]) for page in sample]
    joined = _join(small, has, _to_matrix(spelled, _telling_features(spelled)))

    groups = np.empty(len(sketches), np.int32)
    groups[sample] = joined[small]
    others = np.setdiff1d(np.arange(len(sketches)), sample)
    centres = space.centres(small)
    for start in range(0, len(others), _CHUNK):
        pages = others[start : start + _CHUNK].tolist()
        rows = _to_matrix([_features(sketches[p], outlines[p].name) for p in pages], columns)
        groups[pages] = joined[(space.place(rows) @ centres.T).argmax(axis=1)]

    # A home page is a type of its own, unless it is the first page of a list.
    pairs = list(zip(outlines, groups.tolist(), strict=True))
    home_lists = {group for url, group in pairs if url.is_further_page and url.family[1] == 0}
    return number(
        "" if url.is_home and group not in home_lists else stated_type(sketch) or group
        for (url, group), sketch in zip(pairs, sketches, strict=True)
    )


def stated_type(sketch: bytes) -> str | None:
    return _stated_type(sketch.partition(b"\0")[0])


def number(keys: Iterable[Hashable]) -> Ids:
    """Each key's number, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int32)


@lru_cache(4096)
def _stated_type(labels: bytes) -> str | None:
    stated = _STATED_TYPE.search(labels.decode())
    return stated[1] if stated else None


def _draw_sample(outlines: Sequence[Outline], sketches: Sequence[bytes]) -> Ids:
    """A family of n URLs gets a share that grows as √n, so that small ones are seen too."""
    families = number(outline.family for outline in outlines)
    chance = [
        crc32(outline.address.encode(errors="replace"), crc32(sketch))
        for outline, sketch in zip(outlines, sketches, strict=True)
    ]
    priority = np.array(chance) * np.sqrt(np.bincount(families))[families]
    return np.argsort(priority, kind="stable")[:_SAMPLE].astype(np.int32)


def _features(sketch: bytes, name: str) -> bytes:
    """The sketch's features, and its labels as features too, unless one only repeats the URL."""
    labels, features = split_sketch(sketch)
    echo = re.sub("[0-9]+", "0", f"-{name}")
    for label in labels:
        is_echo = label.startswith(BODY_CLASS) and label.lower().endswith(echo)
        if not is_echo and not label.startswith(ARTICLE_CLASS):
            features += hash_feature(label).to_bytes(2, "little")
    return features


def _url_features(outline: Outline) -> bytes:
    """The URL's family, and the first and the last word of its name."""
    words = WORD.findall(outline.name) or [""]
    marks = (str(outline.family), f"{words[0]}…", f"…{words[-1]}")
    return b"".join(hash_feature(mark).to_bytes(2, "little") for mark in marks)


def _telling_features(features: list[bytes]) -> NDArray[np.intp]:
    pages = np.bincount(np.frombuffer(b"".join(features), "<u2"))
    return np.flatnonzero(pages >= max(2, _RARE * len(features)))


def _to_matrix(features: list[bytes], columns: NDArray[np.intp]) -> Matrix:
    """By page and column: 1 if the page has that feature."""
    column_of = np.full(2**16, len(columns))
    column_of[columns] = np.arange(len(columns))
    rows = np.repeat(np.arange(len(features)), [len(each) // 2 for each in features])
    matrix = np.zeros((len(features), len(columns) + 1), np.float32)
    matrix[rows, column_of[np.frombuffer(b"".join(features), "<u2")]] = 1
    return matrix[:, :-1]


class _Space:
    """Pages as unit vectors from the average page. Features that always go together count once."""

    def __init__(self, has: Matrix) -> None:
        blocks = number(column.tobytes() for column in np.packbits(has.T > 0, axis=1))
        self._columns = np.unique(blocks, return_index=True)[1]
        self._average = has[:, self._columns].mean(axis=0)
        self._sample = self.place(has)

    def place(self, has: Matrix) -> Matrix:
        return _unit(has[:, self._columns] - self._average)

    def cut(self, most: int) -> Ids:
        """The sample in up to `most` groups, each begun by the page least like those before."""
        groups = np.zeros(len(self._sample), np.int32)
        likeness = self._sample @ self._sample[0]
        for group in range(1, most):
            to_next = self._sample @ self._sample[likeness.argmin()]
            is_nearer = to_next > likeness + 1e-4
            if not is_nearer.any():
                break
            groups[is_nearer], likeness[is_nearer] = group, to_next[is_nearer]
        return number((self._sample @ self.centres(groups).T).argmax(axis=1).tolist())

    def centres(self, groups: Ids) -> Matrix:
        return _unit(_sum_by(groups, self._sample))


def _join(small: Ids, has: Matrix, url_has: Matrix) -> Ids:
    """By small group: the group that it ends up in. The closest two are joined first."""
    pages = np.bincount(small).astype(np.float32)
    features = _sum_by(small, has[:, has.min(axis=0) == 0])
    urls = _sum_by(small, url_has)
    joined = np.arange(len(pages), dtype=np.int32)
    distance = np.full((len(pages),) * 2, np.inf)

    def measure(group: int) -> None:
        (left,) = np.nonzero(joined == np.arange(len(joined)))
        place = int(np.searchsorted(left, group))
        row = _distances(place, pages[left], features[left], urls[left])
        distance[group, left] = distance[left, group] = row
        distance[group, group] = np.inf

    for group in range(len(pages)):
        measure(group)
    while distance.min() < 1:
        kept, gone = divmod(int(distance.argmin()), len(pages))
        if pages[kept] < pages[gone]:
            kept, gone = gone, kept
        # A lone page joins whatever it is least unlike. It must not blur that group, or the
        # group would join the next one too, and so on.
        if pages[gone] > 1 or pages[kept] == 1:
            for totals in (pages, features, urls):
                totals[kept] += totals[gone]
        joined[joined == gone] = kept
        distance[gone] = distance[:, gone] = np.inf
        measure(kept)
    return joined


def _distances(group: int, pages: Matrix, features: Matrix, urls: Matrix) -> Matrix:
    """From one group to each. `features` and `urls` count their pages by each feature."""
    shares, url_shares = features / pages[:, None], urls / pages[:, None]
    # Raised to a high power, a gap counts only if nearly all of one group and none of the other
    # have the feature.
    gaps = shares[group] - shares
    weights = np.abs(gaps, dtype=np.float64) ** _SHARPNESS
    ours, theirs = (weights * (gaps > 0)).sum(axis=1), (weights * (gaps < 0)).sum(axis=1)
    markup = np.sqrt((ours + _FLOOR) * (theirs + _FLOOR))
    apart = np.abs(url_shares[group] - url_shares).max(axis=1, initial=0)
    fewer = np.minimum(pages, pages[group])
    distances: Matrix = markup * _SAME_URLS ** (1 - apart) * _OTHER_URLS**apart
    distances *= fewer / (fewer + _FEW_PAGES)
    return distances


def _sum_by(groups: Ids, rows: Matrix) -> Matrix:
    is_member: Matrix = (groups == np.arange(groups.max() + 1)[:, None]).astype(np.float32)
    return is_member @ rows


def _unit(rows: Matrix) -> Matrix:
    unit: Matrix = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return unit
