"""Made-up blogs, forums, shops and archives, which add to the few real sites that we can fit on."""

from collections import defaultdict
from collections.abc import Callable
from string import ascii_lowercase
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from analysis.feed.records import Outcome
from benchmarks.size.sites import Site

_Choice = TypeVar("_Choice")
_Pager = Callable[[int, int], list[int]]  # from a page and the count of pages to those it links to


def generated_site(seed: int) -> Site:
    rng = np.random.default_rng(seed)
    builder = _Builder(rng)
    items = 300 * 30 ** rng.random()
    for share in rng.dirichlet([0.7] * rng.integers(1, 4)):
        builder.add_collection(int(items * share) + 5)
    builder.add_tree("/", int(items * rng.random() ** 3 / 2) + 5)
    return builder.site(f"generated{seed}")


class _Builder:
    def __init__(self, rng: Generator) -> None:
        self._rng = rng
        self._links: defaultdict[str, list[str]] = defaultdict(list, {"/": []})
        self._menu = ["/"]
        self._ending = self._one_of("/", "/", ".html", "")
        self._paging = self._one_of("/page/{}/", "/page/{}/", "?page={}", "?start={}0", "-{}.html")

    def site(self, name: str) -> Site:
        paths = list(dict.fromkeys([*self._links, *(p for ps in self._links.values() for p in ps)]))
        nodes = {path: node for node, path in enumerate(paths)}
        cut = self._rng.integers(len(self._menu) + 1)
        pages = [[*self._menu[:cut], *self._links[path], *self._menu[cut:]] for path in paths]
        sources = np.repeat(np.arange(len(paths)), [len(links) for links in pages])
        targets = np.array([nodes[path] for links in pages for path in links])
        urls = [f"http://site.test{path}" for path in paths]
        return Site.of(name, urls, np.full(len(urls), Outcome.PAGE.code), sources, targets)

    def add_tree(self, root: str, size: int) -> None:
        """Pages that were written one by one, each linked from the page above it."""
        pages = [root]
        for _ in range(size):
            parent = pages[int(len(pages) * self._rng.random() ** 3)]
            pages.append(f"{parent.removesuffix('.html').rstrip('/')}/{self._word()}{self._ending}")
            self._links[parent].append(pages[-1])
            self._links[pages[-1]] += [parent, pages[self._rng.integers(len(pages))]]

    def add_collection(self, size: int) -> None:
        """Posts, products or threads, with the lists that lead to them."""
        rng, links, top = self._rng, self._links, f"/{self._word()}"
        items = self._name_items(top, size)
        per_page, pager = self._one_of(5, 10, 10, 10, 12, 20, 25, 50, 100), self._pager()
        has_main_list = rng.random() < 0.7
        is_chain = rng.random() < 0.1  # only its neighbours and a few stray links lead to an item
        if is_chain:
            self._menu += [items[at] for at in rng.integers(size, size=rng.integers(1, 9))]
        elif has_main_list:
            self._menu.append(self._add_list(top, items, per_page, pager))
        for kind in ("category", "tag", "author", "archive"):
            if not is_chain and (rng.random() < 0.5 or (kind == "category" and not has_main_list)):
                self._add_terms(kind, items, per_page, pager, shown=not has_main_list)
        if is_chain or rng.random() < 0.5:
            for at, item in enumerate(items):
                links[item] += items[max(at - 1, 0) : at] + items[at + 1 : at + 2]
        related = self._one_of(0, 0, 0.3, 1, 4)
        for item in items:
            links[item] += [items[at] for at in rng.integers(size, size=rng.poisson(related))]
        for _ in range(self._one_of(0, 0, 0, 1, 1, 2)):  # print views, attachments, replies
            suffix = self._one_of("?print={}", f"/{self._word()}-{{}}/", self._paging)
            counts = rng.geometric(rng.uniform(0.4, 0.95), size) - 1
            for item, count in zip(
                items, counts if rng.random() < 0.7 else [1] * size, strict=True
            ):
                for view in (_join(item, suffix.format(n + 2)) for n in range(count)):
                    links[item].append(view)
                    links[view].append(item)
        links["/"] += items[: rng.integers(10)]

    def _name_items(self, top: str, size: int) -> list[str]:
        rng = self._rng
        numbers = np.cumsum(rng.geometric(self._one_of(1, 0.8, 0.3, 0.05), size))[::-1]
        numbers += self._one_of(0, 0, 1000, 50_000)
        dated = "/{year}/{month:02}/{slug}"
        form = self._one_of("/{slug}", top + "/{slug}", dated, "/node/{n}", top + "/{n}-{slug}")
        form = self._one_of(*[form + self._ending] * 4, top + ".php?id={n}")
        months = np.sort(rng.integers(rng.integers(12, 200), size=size))
        slugs = ("-".join(self._word() for _ in range(rng.integers(1, 6))) for _ in range(size))
        return [
            form.format(n=n, slug=slug, year=2024 - month // 12, month=12 - month % 12)
            for n, slug, month in zip(numbers, slugs, months, strict=True)
        ]

    def _add_terms(
        self, kind: str, items: list[str], per_page: int, pager: _Pager, *, shown: bool
    ) -> None:
        rng, size = self._rng, len(items)
        terms = int(size * rng.uniform(0.1, 2) if kind == "tag" else size ** rng.uniform(0.2, 0.6))
        popularity = np.arange(1, terms + 2) ** -rng.uniform(0.5, 1.3)
        each = rng.integers(1, 5) if kind == "tag" else 1
        chosen = rng.choice(terms + 1, (size, each), p=popularity / popularity.sum())
        members = defaultdict(list)
        for at, item in enumerate(items):
            for term in {at * terms // size} if kind == "archive" else set(chosen[at].tolist()):
                members[term].append(item)
        folder, lists = self._one_of(kind, kind, self._word()), []
        for term, listed in members.items():
            dated = f"/{2024 - term // 12}/{12 - term % 12:02}"
            stem = dated if kind == "archive" else f"/{folder}/{self._word()}"
            lists.append(self._add_list(stem, listed, per_page, pager))
            for item in listed if kind != "archive" else ():
                self._links[item].append(lists[-1])
        if shown or kind == "archive" or rng.random() < 0.3:
            if len(lists) < 60 and rng.random() < 0.5:
                self._menu += lists
            else:
                self._menu.append(self._add_list(f"/{folder}", lists, 1000, pager))

    def _add_list(self, stem: str, items: list[str], per_page: int, pager: _Pager) -> str:
        count = -(-len(items) // per_page)
        pages = [
            stem + self._ending,
            *(stem + self._paging.format(n + 2) for n in range(count - 1)),
        ]
        for at, page in enumerate(pages):
            self._links[page] += items[at * per_page : (at + 1) * per_page]
            self._links[page] += [pages[n] for n in pager(at, count) if 0 <= n < count and n != at]
        return pages[0]

    def _pager(self) -> _Pager:
        reach, shows_ends = self._one_of(1, 1, 2, 4), self._rng.random() < 0.6
        return lambda at, count: [*range(at - reach, at + reach + 1), *[0, count - 1] * shows_ends]

    def _word(self) -> str:
        letters = self._rng.integers(26, size=self._rng.integers(4, 10))
        return "".join(ascii_lowercase[letter] for letter in letters)

    def _one_of(self, *choices: _Choice) -> _Choice:
        return choices[self._rng.integers(len(choices))]


def _join(path: str, suffix: str) -> str:
    if "?" in path:
        return f"{path}&{suffix.strip('?/-').replace('/', '=')}"
    return path.removesuffix(".html").rstrip("/") + suffix
