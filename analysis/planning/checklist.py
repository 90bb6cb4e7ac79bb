"""What WCAG-EM's third step asks of a sample: common pages, page types, forms and documents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import unquote

import numpy as np

from analysis.feed.graph import redirect_ends
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome
from analysis.planning.elements import words
from analysis.planning.patterns.site import Markup
from analysis.planning.patterns.tree import FORM
from analysis.planning.result import ChecklistItem, SelectedPage, Status
from analysis.planning.sets import Flags, Ids
from analysis.planning.sources import Source
from analysis.types.templates import OTHER_PAGES
from analysis.web.actions import why_it_acts
from analysis.web.urls import past_origin

HOME = "the home page"
_LOG_IN, _SEARCH = "the log-in page", "the search page"
# As a step of the URL or the start of the title, without spaces and punctuation.
_COMMON_PAGES = {
    "the contact page": words(
        "contact contactus contacts contactform getintouch kontakt kontakty kontaktformular "
        "contacto contactenos contáctenos contato contatti contattaci nouscontacter contacteznous "
        "yhteystiedot kapcsolat iletişim iletisim контакты お問い合わせ 联系我们 聯絡我們 문의하기"
    ),
    _LOG_IN: words(
        "login logon signin wplogin userlogin anmelden einloggen connexion seconnecter "
        "iniciarsesión iniciarsesion entrar accedi inloggen logowanie zaloguj přihlášení loggain "
        "giriş вход войти ログイン 登录 登入 로그인"
    ),
    _SEARCH: words(
        "search searchresults sitesearch suche recherche buscar búsqueda busqueda busca pesquisa "
        "cerca ricerca zoeken szukaj hledat vyhledávání sök haku arama поиск 検索 搜索 검색"
    ),
    "the help page": words(
        "help faq faqs support helpcenter helpcentre frequentlyaskedquestions hilfe aide ayuda "
        "ajuda aiuto hulp pomoc nápověda hjälp yardım помощь справка "
        "ヘルプ よくある質問 帮助 도움말"
    ),
    "the accessibility statement": words(
        "accessibility accessibilitystatement webaccessibility a11y barrierefreiheit "
        "erklärungzurbarrierefreiheit barrierefreiheitserklaerung accessibilité accessibilite "
        "déclarationdaccessibilité accesibilidad acessibilidade accessibilità accessibilita "
        "toegankelijkheid deklaracjadostępności deklaracjadostepnosci prohlášeníopřístupnosti "
        "tillgänglighet saavutettavuus erişilebilirlik доступность アクセシビリティ 无障碍 웹접근성"
    ),
}
_COMMON_PAGE_BY_WORD = {word: page for page, names in _COMMON_PAGES.items() for word in names}
_SEARCH_FIELDS = words("search q s query keys keywords search_block_form searchword")
# /tag/help/ is about help, and /2020/05/contact/ is a post.
_TOPIC_FOLDER = re.compile(r"/(?:tags?|categor\w+|topics?|terms?|(?:19|20)\d\d)/", re.IGNORECASE)
_FILE_ENDING = re.compile(r"(?:/index)?\.\w{2,5}$")
_COMMAND = re.compile(r"(?:^|&)(?:do|action|title|q|page|mode)=(?:[^&]*[:/])?([^&]*)")
_TITLE_SEPARATOR = re.compile(r"\s[-|:·»\u2013\u2014]+\s")
_NO_LETTER = re.compile(r"[\W_]")
_HOME_FILE = re.compile(r"/?(?:(?:index|default)\.\w+)?")
_DOCUMENT_FORMATS = {
    "PDF": words(".pdf"),
    "text": words(".doc .docx .odt .rtf .epub"),
    "spreadsheet": words(".xls .xlsx .ods"),
    "slide": words(".ppt .pptx .odp"),
}
_FORMAT_BY_SUFFIX = {suffix: name for name, each in _DOCUMENT_FORMATS.items() for suffix in each}
_UNFETCHED = {Outcome.WAITING, Outcome.LEFT_OUT, Outcome.SKIPPED, Outcome.BLOCKED, Outcome.FAILED}
_MOST_LINKED = 2_000  # of the unfetched URLs. A common page is in the menu, so it is among them.

_LARGE_TYPE = 0.05  # of the content pages
_MOST_FORMS = 20
_SHARE_FOR_FORMS = 0.75  # a site of many forms must leave some pages for the rest of its markup


@dataclass(frozen=True)
class Need:
    """An item of the checklist, and by page whether that page would meet it."""

    item: str
    met_by: Flags
    is_form: bool = False
    unfetched_url: str | None = None  # what would meet it, if no page does


def find_needs(source: Source, site: Markup) -> list[Need]:
    """The most important first."""
    forms = list(_forms(site))
    home, common_pages = _home(source, site), list(_common_pages(source, site, forms))
    return [home, *_large_types(site, home), *common_pages, *forms]


def pages_for(needs: list[Need], site: Markup, taken: Ids, room: int) -> list[int]:
    """Up to `room` more pages. Each meets the next open need, and then adds the most patterns."""
    added: list[int] = []
    for need in needs:
        sample = np.array([*taken, *added], np.int64)
        has_room = len(added) < (int(room * _SHARE_FOR_FORMS) if need.is_form else room)
        if has_room and need.met_by.any() and not need.met_by[sample].any():
            (pages,) = need.met_by.nonzero()
            gains = site.covers.totals(site.classes[pages], site.left_by(sample))
            still_open = [each.met_by[pages] for each in needs if not each.met_by[sample].any()]
            needs_met = np.sum(still_open, axis=0)
            added.append(int(pages[np.lexsort((-gains, -needs_met))[0]]))
    return added


def check_off(needs: list[Need], site: Markup, sample: Ids, checked: Ids) -> list[ChecklistItem]:
    items = []
    for need in needs:
        ways = [
            (sample[need.met_by[sample]], Status.IN_SAMPLE),
            (checked[need.met_by[checked]], Status.CHECKED),
            (np.flatnonzero(need.met_by), Status.NO_ROOM),
        ]
        found = [(site.urls[pages[0]], status) for pages, status in ways if len(pages)]
        otherwise = Status.BY_HAND if need.unfetched_url else Status.NOT_FOUND
        items.append(ChecklistItem(need.item, *(found or [(need.unfetched_url, otherwise)])[0]))
    return items


def documents(feed: Feed | None) -> list[ChecklistItem]:
    """The most linked document of each format. Checkers of pages cannot open these."""
    best: dict[str, str] = {}
    if feed:
        urls, rows = feed.state.urls, feed.state.rows
        for url_id in _most_linked(feed, _UNFETCHED | {Outcome.FILE}):
            row = rows[url_id]
            if name := document_format(urls[url_id], row.content_type if row else None):
                best.setdefault(name, urls[url_id])
    items = [ChecklistItem(f"a {name} document", url, Status.BY_HAND) for name, url in best.items()]
    return sorted(items, key=lambda each: each.item) or [
        ChecklistItem("a document", None, Status.NOT_FOUND)
    ]


def random_tenth(drawn: list[SelectedPage]) -> ChecklistItem:
    if drawn:
        return ChecklistItem("a random tenth", drawn[0].url, Status.IN_SAMPLE)
    return ChecklistItem("a random tenth", None, Status.NOT_DRAWN)


def document_format(url: str, content_type: str | None = None) -> str | None:
    suffix = ".pdf" if "pdf" in (content_type or "") else url[url.rfind(".") :].partition("?")[0]
    return _FORMAT_BY_SUFFIX.get(suffix.lower())


def _most_linked(feed: Feed, outcomes: set[Outcome]) -> list[int]:
    """The ids of the URLs with one of these outcomes, those with most links to them first."""
    state = feed.state
    ids = np.flatnonzero(np.isin(np.array(state.outcomes), [each.code for each in outcomes]))
    links = np.bincount(np.array(state.link_targets), minlength=len(state.urls))
    most_first: list[int] = ids[np.argsort(-links[ids], kind="stable")].tolist()
    return most_first


def _only(site: Markup, page: int | None) -> Flags:
    return np.equal(np.arange(len(site.urls)), -1 if page is None else page)


def _home(source: Source, site: Markup) -> Need:
    if source.feed:
        state = source.feed.state
        home = state.urls[redirect_ends(state)[state.starts[0]]]
        pages = [page for page, url in enumerate(site.urls) if url == home]
    else:
        addresses = (
            past_origin(url + "/" * (url.count("/") == 2)) if "://" in url else url
            for url in site.urls
        )
        pages = [page for page, address in enumerate(addresses) if _HOME_FILE.fullmatch(address)]
    return Need(HOME, _only(site, next(iter(pages), None)))


def _large_types(site: Markup, home: Need) -> Iterator[Need]:
    sizes = np.bincount(site.types[site.is_content])
    for index in np.flatnonzero(sizes >= max(_LARGE_TYPE * sizes.sum(), 2)):
        if site.type_names[index] != OTHER_PAGES:
            # The home page is seldom typical of its template.
            yield Need(template_in_words(site, int(index)), (site.types == index) & ~home.met_by)


def template_in_words(site: Markup, index: int) -> str:
    pages = f"{np.sum(site.types == index):,} pages{' fetched' if site.is_partial else ''}"
    return f"the template of {site.type_names[index]}, {pages}"


def _common_pages(source: Source, site: Markup, forms: list[Need]) -> Iterator[Need]:
    fetched = _named_as_common(zip(site.urls, site.titles, strict=True))
    unfetched = {}
    if source.feed:
        ids = _most_linked(source.feed, _UNFETCHED)[:_MOST_LINKED]
        unfetched = _named_as_common((source.feed.state.urls[url_id], "") for url_id in ids)
    for item in _COMMON_PAGES:
        form_kind = {_LOG_IN: "a log-in form", _SEARCH: "a search form"}.get(item)
        form = next((form for form in forms if form.item.partition(" (")[0] == form_kind), None)
        if item in fetched:
            yield Need(item, _only(site, site.urls.index(fetched[item])))
        elif form and item not in unfetched:  # it has no page of its own
            forms.remove(form)
            yield replace(form, is_form=False)
        else:
            yield Need(item, _only(site, None), unfetched_url=unfetched.get(item))


def _named_as_common(pages: Iterator[tuple[str, str]]) -> dict[str, str]:
    """By common page: the shortest of the URLs whose last steps, query or title name it."""
    best: dict[str, tuple[bool, int, str]] = {}
    for url, title in pages:
        path, _, query = unquote(url.partition("://")[2].partition("/")[2] or url).partition("?")
        step = _FILE_ENDING.sub("", path).strip("/").rpartition("/")[2]
        namespace, _, name = step.rpartition(":")  # a wiki's Special:Search and Help:Contents
        own_names = [name, _TITLE_SEPARATOR.split(title)[0], *_COMMAND.findall(query)]
        for text in (*own_names, namespace):
            item = _COMMON_PAGE_BY_WORD.get(_NO_LETTER.sub("", text.lower()))
            if item and not (_TOPIC_FOLDER.search(f"/{path}") or why_it_acts(f"/{path}?{query}")):
                rank = text not in own_names, len(url), url
                best[item] = min(best.get(item, rank), rank)
    return {item: url for item, (*_, url) in best.items()}


def _forms(site: Markup) -> Iterator[Need]:
    """The distinct forms of content pages, the most widespread first."""
    forms = [at for at, name in enumerate(site.names) if name.startswith(FORM) and site.spread[at]]
    for form in sorted(forms, key=lambda form: -site.spread[form])[:_MOST_FORMS]:
        pages = site.pages_with(form) & site.is_content
        yield Need(form_in_words(site.names[form]), pages, is_form=True)


def form_in_words(pattern: str) -> str:
    fields = pattern.removeprefix(FORM).split(", ")
    kind = "log-in " if "password" in fields else "search " * bool(_SEARCH_FIELDS & set(fields))
    names = ", ".join(fields[:3]) + ", ..." * (len(fields) > 3)
    return f"a {kind}form ({'fields' if fields[1:] else 'field'}: {names})"
