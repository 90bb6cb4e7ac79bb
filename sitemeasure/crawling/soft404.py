"""Pages that answer 200 but say the same as a URL that cannot exist."""

import asyncio
import hashlib
import re
from dataclasses import dataclass
from urllib.parse import unquote

from analysis.feed.records import LinkKind, Outcome
from analysis.web import markup, urls
from analysis.web.site import Site
from sitemeasure.crawling.probes import Prober
from sitemeasure.crawling.visit import Visit
from sitemeasure.network.responses import header

PURPOSE = "soft_404"
_MOST_REDIRECTS = 3
_WORD = re.compile(r"\w+")
_INDEX_FILE = re.compile(r"(?:index|default)\.\w+$", re.IGNORECASE)
_SAYS_NOT_FOUND = re.compile(
    r"\b404\b|not.?found|no (?:longer|such)|(?:not|n.t) (?:exist|be found)|nicht gefunden"
    r"|introuvable|non trouv|no encontrad|não encontrad|non trovat|niet gevonden|nenalezen"
    r"|nie znaleziono|не найден|見つかりません|找不到|未找到|찾을 수 없",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class NotFoundPage:
    """What two answers for missing URLs share, and how much they differ."""

    fixed: frozenset[str]
    varying: int

    def matches(self, page: Visit) -> bool:
        contents = _contents(page)
        echo = set(_WORD.findall(unquote(page.row.url).lower()))
        return self.fixed <= contents and len(contents - self.fixed - echo) <= self.varying


class Soft404s:
    def __init__(self, site: Site, prober: Prober) -> None:
        self._site, self._prober = site, prober
        self._root = site.origin + site.folder
        self._by_prefix: dict[str, NotFoundPage | None] = {}
        self._probing = asyncio.Lock()

    async def learn_site(self) -> None:
        await self._not_found_page(self._root)

    async def is_soft_404(self, page: Visit) -> bool:
        says_so = bool(_SAYS_NOT_FOUND.search(page.row.title or ""))
        # A site may answer every missing URL with its home page, which is still a page.
        if not says_so and _INDEX_FILE.sub("", urls.path_of(page.row.url)) == self._site.folder:
            return False
        if (usual := self._by_prefix.get(self._root)) and usual.matches(page):
            return True
        if not says_so:
            return False
        # One section may answer differently. Missing URLs beside this one tell.
        path, _, query = page.row.url.partition("?")
        beside = urls.directory_of(path.removesuffix("/") + "x")
        if "=" in query:
            beside = f"{path}?{query.partition('=')[0]}="
        local = await self._not_found_page(max(self._root, beside, key=len))
        return bool(local and local.matches(page))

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
            answers.append(_contents(page))
        shared = answers[0] & answers[1]
        varying = max(len(answer - shared) for answer in answers)
        return NotFoundPage(frozenset(shared), 2 * varying)

    async def _answer_for_missing(self, url: str) -> Visit | None:
        for hops in range(_MOST_REDIRECTS + 1):
            answer = await self._prober.probe(url, PURPOSE)
            if answer is None:
                return None
            row, hop = answer.row, answer.row.redirect
            if row.outcome is Outcome.PAGE:
                # A redirect may as well lead to a real page, such as the search or the login.
                is_error_page = not hops or _SAYS_NOT_FOUND.search(f"{row.title} {url}")
                return answer if is_error_page else None
            if not (hop and hop.target and hop.kind is LinkKind.SITE):
                return None
            url = hop.target
        return None


def _contents(page: Visit) -> set[str]:
    """The page's words, media and hrefs. Words with digits are left out: clocks change them."""
    assert page.response
    document, _ = markup.parse(page.response.body, header(page.response, b"Content-Type"))
    media = markup.media_addresses(document)
    data = [script.text for script in document.select("script[type*=json i]")]
    words = _WORD.findall(" ".join([*data, *markup.visible_text(document)]).lower())
    hrefs = {urls.clean(link.href) for link in page.row.links}
    return {word for word in words if word.isalpha()} | media | hrefs
