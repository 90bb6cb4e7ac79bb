"""Pages that answer 200 but say the same as a URL that cannot exist."""

import asyncio
import hashlib
import re

from scrapy.http import Response

from analysis.feed.records import LinkKind
from analysis.web import urls
from analysis.web.reading import NotFoundPage, as_soft_404, page_contents
from sitemeasure.visits import Visit, Visitor

PURPOSE = "soft_404"
_MOST_REDIRECTS = 3
_INDEX_FILE = re.compile(r"(?:index|default)\.\w+$", re.IGNORECASE)
_SAYS_NOT_FOUND = re.compile(
    r"\b404\b|not.?found|no (?:longer|such)|(?:not|n.t) (?:exist|be found)|nicht gefunden"
    r"|introuvable|non trouv|no encontrad|não encontrad|non trovat|niet gevonden|nenalezen"
    r"|nie znaleziono|не найден|見つかりません|找不到|未找到|찾을 수 없",
    re.IGNORECASE,
)


class Soft404s:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor, self._site = visitor, visitor.site
        self._root = self._site.origin + self._site.folder
        self._by_prefix: dict[str, NotFoundPage | None] = {}
        self._probing = asyncio.Lock()

    async def learn_site(self) -> None:
        await self._not_found_page(self._root)

    def usual_page(self, url: str) -> NotFoundPage | None:
        """How the site as a whole answers for a missing URL, if that says anything about `url`."""
        usual = self._by_prefix.get(self._root)
        # A site may answer every missing URL with its home page, which is still a page.
        is_home = usual and _INDEX_FILE.sub("", urls.path_of(url)) == self._site.folder
        return None if is_home else usual

    async def read(self, url: str, response: Response) -> Visit:
        visit = await self._visitor.read(url, response, self.usual_page(url))
        if not _SAYS_NOT_FOUND.search(visit.row.title or ""):
            return visit
        # One section may answer differently. Missing URLs beside this one tell.
        path, _, query = url.partition("?")
        beside = urls.directory_of(path.removesuffix("/") + "x")
        if "=" in query:
            beside = f"{path}?{query.partition('=')[0]}="
        local = await self._not_found_page(max(self._root, beside, key=len))
        if local and local.matches(url, page_contents(visit.row, visit.document())):
            return Visit(as_soft_404(visit.row))
        return visit

    async def _not_found_page(self, prefix: str) -> NotFoundPage | None:
        async with self._probing:
            if prefix not in self._by_prefix:
                self._by_prefix[prefix] = await self._probe(prefix)
        return self._by_prefix[prefix]

    async def _probe(self, prefix: str) -> NotFoundPage | None:
        answers = []
        for attempt in "12":
            name = hashlib.sha256(f"{prefix}{attempt}".encode()).hexdigest()[:20]
            if prefix.endswith("="):  # as a rule an id, which must be a number
                name = str(int(name, 16))[:8]
            page = await self._answer_for_missing(f"{prefix}{name}{attempt}")
            # A script's shell is the same for real pages too.
            if page is None or page.row.script_shell:
                return None
            answers.append(page_contents(page.row, page.document()))
        return NotFoundPage.of(*answers)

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
