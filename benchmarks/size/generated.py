"""Generated sites of any size, built from sets of pages and the lists that lead to them.

A page's links are worked out when it is fetched, so ten million pages take a few arrays.
"""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from analysis.feed.records import Link, LinkKind, Outcome, UrlRecord

ORIGIN = "http://site.test"

Numbers = NDArray[np.intp]
Answer = list[str] | str | None  # a page's links, where it redirects to, or a 404
PastEnd = Literal["404", "empty", "empty with next", "last", "first", "redirect"]


@dataclass(frozen=True)
class Pager:
    form: str = "?page={}"  # follows the path of the list's first page
    per_page: int = 20
    reach: int = 1  # it links to so many pages on each side
    shows_last: bool = False
    past_end: PastEnd = "404"
    counts: Literal["pages", "from 0", "items", "cursors"] = "pages"

    def path(self, first: str, page: int) -> str:
        """`page` counts from 0."""
        if not page:
            return first
        labels = {"pages": page + 1, "from 0": page, "items": page * self.per_page}
        form = self.form.replace("?", "&") if "?" in first else self.form
        label = labels.get(self.counts) or slug(page, first)
        return (first.removesuffix("/") if form[0] == "/" else first) + form.format(label)

    def parse(self, path: str) -> tuple[str, int] | None:
        """The inverse of `path`, but for a slash at the end of the first page's path."""
        before, after = (re.escape(part) for part in self.form.split("{}"))
        found = re.fullmatch("(.*)" + before.replace(r"\?", "[?&]") + r"(\d+)" + after, path)
        if not found or self.counts == "cursors":
            return None
        number = int(found[2])
        pages = {"pages": number - 1, "from 0": number, "items": number // self.per_page}
        return found[1], pages[self.counts]


@dataclass(eq=False)
class Pages:
    """The pages of one template, numbered from 0. With a pager, each has further pages."""

    count: int
    path: Callable[[int], str]
    links: list[Callable[[int], Sequence[str]]] = field(default_factory=list)
    pager: Pager | None = None
    lengths: Numbers | None = None  # of each list, in pages
    entries: Callable[[int, int], Sequence[str]] = lambda index, page: ()


class GeneratedSite:
    """Whoever builds it must leave every page reachable, or subtract the rest from `pages`."""

    def __init__(self, name: str, seed: int) -> None:
        self.name, self.rng = name, np.random.default_rng(seed)
        self.pages, self.links = 0, None  # its links are not counted
        self.start = ORIGIN + "/"
        self.sitemap: list[str] = []
        self.menu = ["/"]
        self._pagers: set[Pager] = set()
        self._known: dict[str, tuple[Pages, int, int]] = {}  # by path: its set, index and page
        self._by_id: list[tuple[re.Pattern[str], Callable[[int], Answer]]] = []
        self.home = self.add(1, lambda _: "/")
        self.link(self.home, 0)

    def add(self, count: int, path: str | Callable[[int], str]) -> Pages:
        """A `path` that is text has {} in place of a slug."""
        self.pages += count
        if isinstance(path, str):
            return Pages(count, lambda index: path.format(slug(index, path)))
        return Pages(count, path)

    def add_numbered(
        self, count: int, form: str, density: float = 1, first: int = 1, unlinked: bool = False
    ) -> Pages:
        """Pages with an id in place of {}. If `unlinked`, the ids between them answer too."""
        ids = first - 1 + np.cumsum(self.rng.geometric(density, count))
        pages = self.add(count, lambda index: form.format(ids[index]))

        def answer(number: int) -> Answer:
            index = min(int(np.searchsorted(ids, number)), count - 1)
            exists = ids[index] == number or (unlinked and first <= number < ids[index])
            return self._page(pages, index, 0) if exists else None

        self._by_id.append((re.compile(re.escape(form).replace(r"\{\}", r"(\d+)")), answer))
        return pages

    def add_lists(
        self,
        items: Pages,
        owners: Numbers,
        path: str | Callable[[int], str],
        pager: Pager | None = None,
        *,
        linked_back: bool = True,
        shown: int | None = None,
    ) -> Pages:
        """`owners` has a row for each item: the lists that hold it, with -1 for none.

        A list shows its newest items first. Without a pager it is one page, of `shown` items.
        """
        owners = owners.reshape(items.count, -1)
        is_used = np.bincount(owners.ravel() + 1)[1:] > 0
        owners = np.append(np.cumsum(is_used) - 1, -1)[owners]
        sizes = np.bincount(owners.ravel() + 1)
        keys = (owners.ravel() + 1).astype(np.min_scalar_type(len(sizes)))
        members, ends = np.argsort(keys, kind="stable") // owners.shape[1], np.cumsum(sizes)
        lists = self.add(len(sizes) - 1, path)
        per_page = pager.per_page if pager else shown or items.count

        def entries(index: int, page: int) -> list[str]:
            held = members[ends[index] : ends[index + 1]][::-1][page * per_page :][:per_page]
            return [self.link(items, item) for item in held.tolist()]

        lists.entries = entries
        if pager:
            self.paginate(lists, pager, -(-sizes[1:] // per_page))
        if linked_back:
            items.links.append(lambda i: [self.link(lists, k) for k in owners[i] if k >= 0])
        return lists

    def add_index(self, pages: Pages, path: str, pager: Pager | None = None) -> None:
        """One list of all these pages, in the menu."""
        owners = np.zeros(pages.count, np.intp)
        self.show(self.add_lists(pages, owners, lambda _: path, pager, linked_back=False))

    def show(self, pages: Pages, everywhere: bool = True) -> None:
        """Link to all these pages from the menu, or from the home page alone."""
        paths = [self.link(pages, index) for index in range(pages.count)]
        if everywhere:
            self.menu += paths
        else:
            self.home.links.append(lambda _: paths)

    def paginate(self, pages: Pages, pager: Pager, lengths: Numbers) -> None:
        pages.pager, pages.lengths = pager, lengths
        self._pagers.add(pager)
        self.pages += int(lengths.sum()) - pages.count

    def add_views(self, pages: Pages, form: str, share: float = 1) -> None:
        """A page of its own, such as a print view, for a share of the pages."""
        owners = np.flatnonzero(self.rng.random(pages.count) < share)
        views = self.add(
            len(owners), lambda k: form.format(path=pages.path(owners[k]), slug=slug(k, form))
        )
        views.links.append(lambda k: [self.link(pages, owners[k])])

        def view(index: int) -> list[str]:
            at = int(np.searchsorted(owners, index))
            return [self.link(views, at)] if owners[at : at + 1].tolist() == [index] else []

        pages.links.append(view)

    def link_related(self, pages: Pages, count: int, skew: float = 1) -> None:
        """Random links among the pages. With `skew` above 1, some are far more popular."""

        def related(index: int) -> list[str]:
            ranks = np.random.default_rng(index).random(count) ** skew * pages.count
            return [self.link(pages, int(rank) * 7919 % pages.count) for rank in ranks]

        pages.links.append(related)

    def link_neighbours(self, pages: Pages) -> None:
        pages.links.append(
            lambda i: [self.link(pages, k) for k in (i - 1, i + 1) if 0 <= k < pages.count]
        )

    def draw_owners(self, items: int, weights: NDArray[np.float64], each: int = 1) -> Numbers:
        """For `add_lists`: `each` lists for every item, drawn in proportion to `weights`."""
        counts = self.rng.multinomial(items * each, weights / weights.sum())
        owners = self.rng.permutation(np.repeat(np.arange(len(weights)), counts))
        owners = np.sort(owners.reshape(items, each))
        owners[:, 1:][np.diff(owners) == 0] = -1
        return owners

    def zipf(self, count: int, exponent: float = 1) -> NDArray[np.float64]:
        return self.rng.permutation(np.arange(1.0, count + 1) ** -exponent)

    def link(self, pages: Pages, index: int, page: int = 0) -> str:
        path = pages.path(int(index))
        self._known[path] = pages, int(index), 0
        if page and pages.pager:
            path = pages.pager.path(path, page)
            self._known[path] = pages, int(index), page
        return path

    def answer(self, path: str) -> Answer:
        if path in self._known:
            return self._page(*self._known[path])
        for pager in self._pagers:
            first, page = pager.parse(path) or ("", 0)
            known = self._known.get(first) or self._known.get(first + "/")
            if page > 0 and known and known[0].pager == pager:
                return self._page(*known[:2], page)
        for pattern, answer in self._by_id:
            if found := pattern.fullmatch(path):
                return answer(int(found[1]))
        return None

    def fetch(self, url: str) -> UrlRecord:
        match self.answer(url.removeprefix(ORIGIN)):
            case None:
                return UrlRecord(url, Outcome.BROKEN, status=404)
            case str(target):
                return UrlRecord(url, Outcome.REDIRECT, status=302, redirect=_link(target))
            case paths:
                return UrlRecord(url, Outcome.PAGE, status=200, links=tuple(map(_link, paths)))

    def _page(self, pages: Pages, index: int, page: int) -> Answer:
        near: list[int] = []
        if (pager := pages.pager) and pages.lengths is not None:
            length = int(pages.lengths[index])
            if page >= length:
                if pager.past_end in ("404", "redirect"):
                    return None if pager.past_end == "404" else self.link(pages, index)
                page = {"last": length - 1, "first": 0}.get(pager.past_end, page)
                length = page + 2 if pager.past_end == "empty with next" else length
            near = [*range(page - pager.reach, page + pager.reach + 1)]
            near += [0, length - 1] * pager.shows_last
            near = [other for other in near if 0 <= other < length and other != page]
        return [
            *self.menu,
            *(path for links in pages.links for path in links(index)),
            *pages.entries(index, page),
            *(self.link(pages, index, other) for other in near),
        ]


def slug(index: int, salt: str) -> str:
    """Eight letters, which differ for each index and say nothing of it."""
    code = (index * 48_271_000_007 + zlib.crc32(salt.encode())) % 26**8
    return "".join(chr(97 + code // 26**place % 26) for place in range(8))


def _link(path: str) -> Link:
    return Link(path, ORIGIN + path, LinkKind.SITE)
