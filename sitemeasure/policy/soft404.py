"""Pages that answer 200 but say the same as a URL that cannot exist."""

import asyncio
import hashlib
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from scrapy.http import Response

from analysis.feed.records import LinkKind
from analysis.web import urls
from analysis.web.reading import NotFoundPage, as_soft_404, page_contents
from sitemeasure.visits import Visit, Visitor

PURPOSE = "soft_404"
_MOST_REDIRECTS = 3
_INDEX_FILE = re.compile(r"(?:index|default)\.\w+$", re.IGNORECASE)
_ROUTES = re.compile(r"[^#]*#!?/?")
_SAYS_NOT_FOUND = re.compile(
    r"\b404\b|not.?found|no (?:longer|such)|(?:not|n.t) (?:exist|be found)|nicht gefunden"
    r"|introuvable|non trouv|no encontrad|não encontrad|non trovat|niet gevonden|nenalezen"
    r"|nie znaleziono|не найден|見つかりません|找不到|未找到|찾을 수 없",
    re.IGNORECASE,
)


class _NotFound(NamedTuple):
    as_served: NotFoundPage | None = None
    as_built: NotFoundPage | None = None  # an app's own view for a missing route


class Soft404s:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor, self._site = visitor, visitor.site
        self._root = self._site.origin + self._site.folder
        self._by_prefix: dict[str, _NotFound] = {}
        self._probing = asyncio.Lock()

    async def learn_site(self) -> None:
        await self._not_found_pages(self._root)

    def usual_page(self, url: str) -> NotFoundPage | None:
        """How the site as a whole answers for a missing URL, if that says anything about `url`."""
        known = self._by_prefix.get(self._root)
        usual = known.as_served if known else None
        return None if usual and ("#" in url or self._is_home(url)) else usual

    async def read(self, url: str, response: Response) -> Visit:
        served = await self._visitor.read(url, response, self.usual_page(url))
        is_app = served.row.script_shell or "#" in url
        visit = await self._visitor.rendering.complete(served)
        if is_app and not visit.row.is_rendered:
            return visit
        for prefix in self._prefixes_to_ask(url, visit, is_app=is_app):
            as_served, as_built = await self._not_found_pages(prefix)
            missing = as_built if is_app else as_served
            page = visit if is_app else served
            if missing and missing.matches(url, page_contents(page.row, page.document())):
                return Visit(as_soft_404(visit.row))
        return visit

    def _prefixes_to_ask(self, url: str, visit: Visit, *, is_app: bool) -> Iterator[str]:
        """Where a missing URL may give the same page, besides what the reading has tested."""
        root, said = self._root, visit.row.title or ""
        if is_app:
            if route := _ROUTES.match(url):
                root = route[0]
            if not self._is_home(url):
                yield root
            said += " ".join(each.text for each in visit.document().select("h1, h2"))
        if _SAYS_NOT_FOUND.search(said):
            # One section may answer differently. Missing URLs beside this one tell.
            path, _, query = url.partition("?")
            beside = urls.directory_of(path.removesuffix("/") + "x")
            if "=" in query:
                beside = f"{path}?{query.partition('=')[0]}="
            yield max(root, beside, key=len)

    def _is_home(self, url: str) -> bool:
        """A site may answer every missing URL with its home page, which is still a page."""
        return _INDEX_FILE.sub("", urls.path_of(url)) == self._site.folder

    async def _not_found_pages(self, prefix: str) -> _NotFound:
        async with self._probing:
            if prefix not in self._by_prefix:
                self._by_prefix[prefix] = await self._probe(prefix)
        return self._by_prefix[prefix]

    async def _probe(self, prefix: str) -> _NotFound:
        pages = []
        for attempt in "12":
            name = hashlib.sha256(f"{prefix}{attempt}".encode()).hexdigest()[:20]
            if prefix.endswith("="):  # as a rule an id, which must be a number
                name = str(int(name, 16))[:8]
            page = await self._answer_for_missing(f"{prefix}{name}{attempt}")
            # A shell that was not rendered is the same for real pages too.
            if page is None or page.row.script_shell:
                return _NotFound()
            pages.append(page)
        if pages[0].row.is_rendered:  # as a shell is
            return _NotFound(as_built=_in_common(pages))
        # Behind a full frame, too, an app may build each page from this same answer.
        render = partial(self._visitor.rendering.complete_probe, even_if_filled=True)
        if not (first := await render(pages[0])).row.is_rendered:
            return _NotFound(_in_common(pages))
        shell = replace(_in_common(pages), is_shell=True)
        return _NotFound(shell, _in_common([first, await render(pages[1])]))

    async def _answer_for_missing(self, url: str) -> Visit | None:
        for hops in range(_MOST_REDIRECTS + 1):
            answer = await self._visitor.probe(url, PURPOSE)
            if answer is None:
                return None
            row, hop = answer.row, answer.row.redirect
            if answer.is_page:
                # A redirect may as well lead to a real page, such as the search or the login.
                is_error_page = not hops or _SAYS_NOT_FOUND.search(f"{row.title} {url}")
                return answer if is_error_page else None
            if not (hop and hop.target and hop.kind is LinkKind.SITE):
                return None
            url = hop.target
        return None


def _in_common(pages: list[Visit]) -> NotFoundPage:
    return NotFoundPage.of(*(page_contents(page.row, page.document()) for page in pages))
