"""Which of the fetched pages are variants, and of what.

Losing a content page is the worse fault, so a page is content until some evidence says otherwise.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from enum import IntEnum
from functools import lru_cache
from typing import TypeVar

from analysis.content import addresses
from analysis.content.filters import Filters, list_name
from analysis.content.texts import MainText, MainTexts
from analysis.feed.records import Outcome, UrlRecord
from analysis.feed.state import NO_URL, CrawlState
from analysis.web.text import PASSWORD_FIELD, TEXT_AREA
from analysis.web.urls import origin_of, past_origin, split

_SITE_WIDE = 0.9  # the share of pages from which noindex is no sign
_MOST_TITLES = 3  # of the pages that share a canonical URL
_CARRIED_PATHS = 8  # a token that rides along this many paths names a revision or a session
_SUBSTANTIAL_WORDS = 50
_WORDS_PER_STRAY_LABEL = 20  # beside this much equal prose, one link may differ: "related posts"
_FURNITURE_PAGES = 3  # what a parameter adds to this many pages is its own, such as "Print this"
_MOST_FURNITURE = 5
_MOST_PARAMETERS = 8  # of one URL, that are each tried
_MOST_WORDS_ON_A_FORM = 150
_MOST_OWN_PIECES, _MOST_OWN_WORDS = 2, 30  # on a form, as in "Write a review of Hamlet"


class Reason(IntEnum):
    """Why a page is a variant."""

    NONE = 0
    CANONICAL = 1
    NOINDEX = 2
    DUPLICATE = 3
    VIEW = 4
    SCREEN = 5


Key = TypeVar("Key", bound=Hashable)
Variants = dict[int, tuple[Reason, int]]  # by URL id: why, and the content page or NO_URL


def find_variants(state: CrawlState) -> Variants:
    return _Judge(state).judge()


class _Judge:
    """Each rule looks at the pages that the rules before it have left."""

    def __init__(self, state: CrawlState) -> None:
        self._state, self._urls = state, state.urls
        page = Outcome.PAGE
        self._pages = {
            id_: row for id_, row in enumerate(state.rows) if row and row.outcome is page
        }
        self._left = dict(self._pages)
        self._texts = MainTexts(state)
        self._text = lru_cache(256)(self._texts.of)
        self._variants: Variants = {}

    def judge(self) -> Variants:
        self._by_canonical()
        self._by_noindex()
        self._screens()
        self._duplicates()
        self._orders()
        self._revisions()
        self._views()
        self._filters()
        self._forms()
        self._likely_copies()
        return self._with_originals()

    def _mark(self, page: int, reason: Reason, original: int = NO_URL) -> None:
        self._variants[page] = reason, original
        del self._left[page]

    def _keep_simplest(self, pages: list[int], reason: Reason) -> None:
        original = min(pages, key=self._simplicity)
        for page in pages:
            if page != original:
                self._mark(page, reason, original)

    def _title(self, page: int) -> str | None:
        return self._pages[page].title

    def _heading(self, page: int) -> tuple[str | None, str | None]:
        """A translation is content, even where its title is the same."""
        return self._pages[page].title, self._pages[page].language

    def _simplicity(self, page: int) -> tuple[int, int, str]:
        return addresses.simplicity(self._urls[page])

    def _find(self, url: str | None) -> int:
        """The id of where the URL's redirects end, or NO_URL."""
        url_id, seen = self._state.ids.get(url or "", NO_URL), set()
        while url_id in self._state.redirects and url_id not in seen:
            seen.add(url_id)
            url_id = self._state.redirects[url_id]
        return url_id

    # What the site declares.

    def _by_canonical(self) -> None:
        declaring = {page: row.canonical for page, row in self._pages.items() if row.canonical}
        elsewhere = {page: url for page, url in declaring.items() if url != self._urls[page]}
        home = f"{origin_of(self._urls[0])}/"
        abroad = {page for page, url in elsewhere.items() if not url.startswith(home)}
        # A staging copy names the live site throughout. Its paths still tell.
        is_copy = 2 * len(abroad) > len(declaring)
        for page in list(abroad):
            url, own = elsewhere[page], self._urls[page]
            here = origin_of(own) + past_origin(url) if split(url) else own
            if url not in self._state.ids and (is_copy or here == own):
                elsewhere[page] = here
                abroad.remove(page)
        for url, pages in _grouped(elsewhere, elsewhere.__getitem__).items():
            self._follow_canonical(url, pages, is_abroad=pages[0] in abroad)

    def _follow_canonical(self, url: str, pages: list[int], *, is_abroad: bool) -> None:
        target = self._find(url)
        pages = [page for page in pages if page != target]
        if not addresses.is_further_page(url):  # many lists name their first page on every page
            pages = [page for page in pages if not addresses.is_further_page(self._urls[page])]
        titles = _grouped(pages, self._title)
        named = self._pages.get(target)
        if url.removesuffix("/") == origin_of(self._urls[0]) or len(titles) > _MOST_TITLES:
            # A slip in the template names one page for many others. Their text must agree.
            pages = [page for page in pages if named and self._says_the_same(page, target)]
        is_waiting = target != NO_URL and self._state.outcomes[target] == Outcome.WAITING.code
        if (named or is_waiting or is_abroad) and not self._leads_to(target, pages):
            for page in pages:
                self._mark(page, Reason.CANONICAL, target)
        elif pages and target == NO_URL:  # nothing links to it, so one of these stands for it
            self._keep_simplest(pages, Reason.CANONICAL)

    def _says_the_same(self, page: int, other: int) -> bool:
        text, whole = self._text(page), self._text(other)
        return text.prose == whole.prose and (bool(text.prose) or text.labels == whole.labels)

    def _leads_to(self, page: int, pages: list[int]) -> bool:
        """Whether canonicals would form a ring, which would leave no content page."""
        while page in self._variants:
            page = self._variants[page][1]
        return page in pages

    def _by_noindex(self) -> None:
        # A wiki's screens outnumber its articles, so the share alone would not do.
        hidden = [page for page, row in self._pages.items() if row.noindex]
        home = self._pages.get(self._find(self._urls[0]))
        if (not home or home.noindex) and len(hidden) >= _SITE_WIDE * len(self._pages):
            return
        for page in hidden:
            if page in self._left:
                self._mark(page, Reason.NOINDEX)

    # What the pages show.

    def _screens(self) -> None:
        for page, row in list(self._left.items()):
            if self._is_log_in(page, row) or self._is_tool(page, row):
                self._mark(page, Reason.SCREEN)

    def _is_log_in(self, page: int, row: UrlRecord) -> bool:
        if PASSWORD_FIELD.to_bytes(4, "little") not in row.text_sketch or page == 0:
            return False
        if not addresses.names_a_log_in(past_origin(row.url)):
            return False
        text = self._text(page)
        return PASSWORD_FIELD in text.prose and text.words < _MOST_WORDS_ON_A_FORM

    def _is_tool(self, page: int, row: UrlRecord) -> bool:
        """Whether it is the edit form, the history or the like of the page that led to it."""
        if self._state.nofollow[page]:
            names_one = addresses.names_a_view(row.url)
        else:
            names_one = "?" in row.url and addresses.names_an_action(row.url)
        parent = self._state.parent[page]
        return names_one and parent != NO_URL and addresses.is_tool_of(row.url, self._urls[parent])

    def _duplicates(self) -> None:
        for namesakes in _several(self._left, self._heading):
            for same_prose in _several(namesakes, self._prose_key):
                for same in _several(same_prose, lambda page: self._text(page).labels):
                    self._keep_simplest(same, Reason.DUPLICATE)
                first, *others = sorted(set(same_prose) & self._left.keys(), key=self._simplicity)
                for page in others:
                    text = self._text(page)
                    if _are_stray(text.labels ^ self._text(first).labels, text):
                        self._mark(page, Reason.DUPLICATE, first)

    def _prose_key(self, page: int) -> Hashable:
        row = self._pages[page]
        if row.script_shell:  # its text is yet to come
            return page
        if (digest := self._texts.prose_digest(page)) is not None:
            return digest
        # Without a main text, only equal bytes show that nothing else differs.
        return None if self._text(page).labels else row.content_hash or row.url

    def _orders(self) -> None:
        """A list in another order shows other items than its first page, under the same title."""
        for base, pages in self._by_base(self._left, addresses.in_plain_order).items():
            plain = self._state.ids.get(base, NO_URL)
            if plain != NO_URL and self._state.outcome(plain) is Outcome.WAITING:
                for page in pages:  # until its title is known
                    self._mark(page, Reason.VIEW, plain)
                continue
            pages += [plain] * (plain in self._left)
            for namesakes in _several(pages, self._title):
                self._keep_simplest(namesakes, Reason.VIEW)

    def _revisions(self) -> None:
        """A page at another revision has other text, under the same title."""
        if not (carried := self._carried_parameters()):
            return

        def is_carried(parameter: str) -> bool:
            name, _, value = parameter.partition("=")
            return name in carried and bool(addresses.TOKEN.fullmatch(value))

        groups = self._by_base(self._pages, lambda url: addresses.without(url, is_carried))
        # Where titles differ, the token names the page, as it does a commit.
        named = {base for base, pages in groups.items() if len({*map(self._title, pages)}) > 1}
        for base, pages in groups.items():
            latest = self._find(base)
            is_revised = base not in named and (latest != NO_URL or len(pages) > 1)
            for page in filter(self._left.__contains__, pages):
                # /commit/docs?id=1 shows a part of /commit/?id=1.
                for url in addresses.simpler_urls(self._urls[page]):
                    whole = self._find(url)
                    is_named = addresses.without(url, is_carried) in named and url not in named
                    if is_named and self._may_be_namesake(page, whole):
                        self._mark(page, Reason.VIEW, whole)
                        break
                else:
                    if is_revised and self._may_be_namesake(page, latest):
                        self._mark(page, Reason.VIEW, latest)

    def _may_be_namesake(self, page: int, other: int) -> bool:
        return other not in self._pages or self._title(other) == self._title(page)

    def _by_base(self, pages: Iterable[int], base_of: Callable[[str], str]) -> dict[str, list[int]]:
        """The pages whose query `base_of` shortens, by the URL that it gives."""
        bases = {page: base_of(url) for page in pages if "?" in (url := self._urls[page])}
        shortened = [page for page, base in bases.items() if base != self._urls[page]]
        return _grouped(shortened, bases.__getitem__)

    def _carried_parameters(self) -> set[str]:
        paths: defaultdict[str, set[str]] = defaultdict(set)
        for url in self._urls:
            for parameter in addresses.parameters(url) if "?" in url else ():
                if addresses.TOKEN.fullmatch(parameter.partition("=")[2]):
                    paths[parameter].add(url.partition("?")[0])
        return {each.partition("=")[0] for each in paths if len(paths[each]) >= _CARRIED_PATHS}

    def _views(self) -> None:
        """A parameter or a path step that adds nothing to the page at the URL without it."""
        titles = Counter(row.title for row in self._pages.values())
        added: dict[tuple[int, int], set[int]] = {}  # by a page and its base: the prose it adds
        for page, row in self._left.items():
            is_named = addresses.names_a_view(row.url)
            for base in self._bases(page) if is_named or titles[row.title] > 1 else ():
                pieces = self._text(page).prose.keys() - self._text(base).prose.keys()
                if is_named or len(pieces) <= _MOST_FURNITURE:
                    added[page, base] = pieces
        furniture: Counter[tuple[str, int]] = Counter()
        for (page, base), pieces in added.items():
            change = self._change(page, base)
            furniture.update((change, piece) for piece in pieces)
        for (page, base), pieces in added.items():
            change = self._change(page, base)
            own = {piece for piece in pieces if furniture[change, piece] < _FURNITURE_PAGES}
            if page in self._left and self._is_view(page, base, own):
                self._mark(page, Reason.VIEW, base)

    def _bases(self, page: int) -> list[int]:
        url, title = self._urls[page], self._pages[page].title
        bases = [self._find(simpler) for simpler in addresses.simpler_urls(url)]
        if not addresses.names_a_view(url):
            bases = [base for base in bases if base in self._pages]
            bases = [base for base in bases if self._pages[base].title == title]
        elif (parent := self._state.parent[page]) != NO_URL:
            bases += [parent] * addresses.is_tool_of(url, self._urls[parent])
        return [
            base
            for base in dict.fromkeys(bases)
            if base in self._pages and self._simplicity(base) < self._simplicity(page)
        ]

    def _change(self, page: int, base: int) -> str:
        """What the page's URL has that its base's lacks."""
        values = addresses.VALUE.findall
        return "/".join(sorted({*values(self._urls[page])} - {*values(self._urls[base])}))

    def _is_view(self, page: int, base: int, own_prose: set[int]) -> bool:
        text, whole = self._text(page), self._text(base)
        shared, url = text.words_shared(whole), self._urls[page]
        if addresses.names_a_view(url) and not addresses.names_a_view(self._urls[base]):
            own_words = sum(text.prose[piece] for piece in own_prose)
            return 2 * shared > whole.words and shared > own_words
        if own_prose or self._heading(page) != self._heading(base):
            return False
        if addresses.is_further_page(url) and not addresses.is_further_page(self._urls[base]):
            return False
        own_labels = text.labels - whole.labels - whole.prose.keys()
        is_reordered = text.labels == whole.labels and text.prose.keys() == whole.prose.keys()
        if is_reordered:
            return "?" in url and bool(text.prose or text.labels)
        return 2 * shared > whole.words and _are_stray(own_labels, text)

    def _filters(self) -> None:
        paths = {url.partition("?")[0] for page in self._left if "?" in (url := self._urls[page])}
        pages = [page for page in self._left if self._urls[page].partition("?")[0] in paths]
        filters = Filters(self._state, self._texts)
        for namesakes in _several(pages, lambda page: list_name(self._pages[page])):
            for page, plain in filters.among(namesakes):
                if page in self._left and not self._pages[page].script_shell:
                    self._mark(page, Reason.VIEW, plain)

    def _forms(self) -> None:
        """A form that pages have beside them, as at /reviews/add, and that says nothing new."""
        parents, pieces = self._state.parent, self._texts.pieces
        steps = {
            page: addresses.form_step(self._urls[page], self._urls[parents[page]])
            for page in self._left
            if parents[page] in self._pages
        }
        forms = [page for page, step in steps.items() if step and TEXT_AREA in pieces(page)]
        for alike in _several(forms, steps.get):
            added = {page: pieces(page) - pieces(parents[page]) for page in alike}
            uses = Counter(piece for each in added.values() for piece in each)
            for page in alike:
                own = [piece for piece in added[page] if 2 * uses[piece] <= len(alike)]
                words = sum(self._text(page).prose.get(piece, 0) for piece in own)
                if len(own) <= _MOST_OWN_PIECES and words <= _MOST_OWN_WORDS:
                    self._mark(page, Reason.SCREEN, parents[page])

    def _likely_copies(self) -> None:
        """A parameter that gave copies of other pages is taken to copy one that still waits."""
        if not self._state.count(Outcome.WAITING):
            return
        are_copies = defaultdict(list)  # by a parameter's name
        unsettled = []
        for page, row in self._pages.items():
            for parameter in addresses.parameters(row.url)[:_MOST_PARAMETERS]:
                name, base = (
                    parameter.partition("=")[0],
                    addresses.without(row.url, parameter.__eq__),
                )
                if (base_id := self._find(base)) == NO_URL or addresses.first_page(row.url) == base:
                    continue
                if base_id in self._pages:
                    are_copies[name].append(page in self._variants)
                elif self._state.outcome(base_id) is Outcome.WAITING:
                    unsettled.append((page, name, base_id))
        copying = {
            name for name, each in are_copies.items() if sum(each) >= 2 + 2 * each.count(False)
        }
        for page, name, base_id in unsettled:
            if name in copying and page in self._left:
                self._mark(page, Reason.VIEW, base_id)

    def _with_originals(self) -> Variants:
        """Each variant with the content page at the end of its chain of originals."""
        resolved: Variants = {}

        def content_behind(page: int) -> int:
            for _ in range(len(Reason) * 4):
                if page not in self._variants:
                    return page
                page = resolved.get(page, self._variants[page])[1]
            return NO_URL

        for page in sorted(self._variants):  # a parent comes before what it links to
            reason, original = self._variants[page]
            parent = self._state.parent[page]
            if original == NO_URL and parent in self._pages:
                owner = content_behind(parent)
                if owner != NO_URL and addresses.is_tool_of(self._urls[page], self._urls[owner]):
                    original = owner
            resolved[page] = reason, content_behind(original)
        return resolved


def _are_stray(labels: frozenset[int], text: MainText) -> bool:
    return text.words >= max(_SUBSTANTIAL_WORDS, _WORDS_PER_STRAY_LABEL * len(labels))


def _grouped(pages: Iterable[int], key: Callable[[int], Key]) -> dict[Key, list[int]]:
    groups = defaultdict(list)
    for page in pages:
        groups[key(page)].append(page)
    return groups


def _several(pages: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    """The groups of two or more pages with one key."""
    return [group for group in _grouped(pages, key).values() if len(group) > 1]
