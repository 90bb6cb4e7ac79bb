"""What a page's HTML tells of its scripts: which they are, and whether they seem to build it."""

import re
import struct
from zlib import crc32

from turbohtml import Document, Element

from analysis.content.addresses import is_further_page
from analysis.feed.records import LinkKind, Sign, UrlRecord
from analysis.web import urls

# The whole label of a button that lengthens a list. The browser is given this pattern too.
MORE_LABEL = (
    r"^[^a-z]*(?:(?:load|show|view|see|display) (?:\d+ )?(?:more|older)(?: [a-z]+){0,2}"
    r"|(?:more|older) (?:posts|articles|results|items|news|stories|products|entries|events)"
    r"|(?:mehr|weitere)(?: [a-zä]+)? (?:laden|anzeigen)|(?:charger|voir|afficher) plus(?: d.*)?"
    r"|(?:cargar|mostrar|ver) más(?: [a-zí]+)?|(?:carregar|mostrar|ver) mais"
    r"|(?:carica|mostra) altr.|(?:meer laden|laad meer|toon meer)|(?:załaduj|pokaż) więcej"
    r"|(?:показать|загрузить) ещ.|もっと見る|さらに表示|加载更多|查看更多|더 ?보기)[^a-z]*$"
)
BUTTONS = (
    "button:not(form button:not([type=button i])), input[type=button i], [role=button]:not([href]),"
    "a:is(:not([href]), [href='#'], [href^='javascript:' i])"
)

_MORE_LABEL = re.compile(MORE_LABEL, re.IGNORECASE)
_CODE_TYPE = re.compile(r"|module|.*(?:java|ecma)script.*", re.IGNORECASE)
# What differs between the pages that share a script: versions, arguments and settings.
_NOT_CODE = re.compile(r""""[^"]*"?|'[^']*'?|[\d\s]+""")
_CODE_START = 300
_MOST_SCRIPTS = 64
# The elements that frameworks fill.
_MOUNTS = (
    "main, app-root, router-view, [ng-view], [ui-view], [role=main],"
    "[id]:is(#app, #root, #__next, #__nuxt, #___gatsby, #q-app, #svelte, #content, #view)"
)
_MENUS = "nav, [id]:is([id*=nav], [id*=menu]):is(div, ul)"
_MENU_NAME = re.compile(
    r"(?:(?:site|main|top|side|left|primary|global)[-_]?)?(?:nav(?:bar|igation)?|menu)"
    r"(?:[-_]?(?:tree|bar|container|placeholder|root))?"
)
_NOT_EMPTY = "a[href], img, svg, video, canvas, iframe, object, embed, input"
# A list that grows by scrolling is named so, or a short script in the page does all three steps.
_SCROLLED_LIST = (
    ":is(div, ul, ol, section, main):is([class*=infinite-scroll], [class*=infinite_scroll],"
    "[class*=infiniteScroll], [data-infinite-scroll]), [hx-get][hx-trigger*=revealed]"
)
_SCROLLING_STEPS = [
    re.compile(r"""IntersectionObserver|onscroll|["']scroll["']|\.scroll\("""),
    re.compile(r"fetch\(|XMLHttpRequest|\$\.(?:ajax|get|post)"),
    re.compile(r"\.append|insertAdjacent|innerHTML"),
]
_SHORT_SCRIPT = 4000
_SHELL_TEXT = 300
_SHELL_LINKS = 5
_LOADING = re.compile(r"(?:\W*(?:loading|please wait)\b.{0,30})?", re.IGNORECASE)
_DOCSIFY_ANCHOR = re.compile(r"\?id=[^&]*$")


def describe_scripts(page: UrlRecord, document: Document) -> None:
    """Fill in `scripts`, `script_shell` and `script_sign`, once the row has its links."""
    if not (scripts := list(filter(_is_code, document.select("script")))):
        return
    kept = sorted({_hash_of(script, page.url) for script in scripts})[:_MOST_SCRIPTS]
    page.scripts = struct.pack(f"<{len(kept)}I", *kept)
    page.script_sign = _sign(page, document, scripts)
    page.script_shell = page.script_sign is Sign.SHELL


def scripts_of(page: UrlRecord) -> set[int]:
    return {each for (each,) in struct.iter_unpack("<I", page.scripts)}


def hash_route(href: str, *, is_docsify: bool = False) -> str | None:
    """The route that an href names in its fragment, with its `#`. The root's is empty."""
    route = href.partition("#")[2].partition("#")[0].strip()
    if not route.startswith(("/", "!")) or route == "!":
        return None
    if is_docsify:
        route = _DOCSIFY_ANCHOR.sub("", route)
    return "" if route in {"/", "!/"} else f"#{route}"


def has_empty_mount(document: Document) -> bool:
    mounts = document.select(_MOUNTS)
    return any(_is_empty(mount) and not mount.closest("svg") for mount in mounts)


def _is_code(script: Element) -> bool:
    return bool(_CODE_TYPE.fullmatch(script.attr("type") or ""))


def _hash_of(script: Element, page_url: str) -> int:
    if source := script.attr("src"):
        name = urls.resolve(page_url, source.partition("?")[0]) or ""
    else:
        name = _NOT_CODE.sub("", script.text[:_CODE_START])[: _CODE_START // 6]
    return crc32(name.encode(errors="replace"))


def _sign(page: UrlRecord, document: Document, scripts: list[Element]) -> Sign | None:
    if has_empty_mount(document):
        return Sign.SHELL
    has_empty_menu = any(_awaits_a_menu(each, document) for each in document.select(_MENUS))
    if not has_empty_menu and _is_nearly_empty(page, document):
        return Sign.SHELL
    labels = (button.attr("value") or button.text for button in document.select(BUTTONS))
    if any(len(label) < 200 and _MORE_LABEL.match(" ".join(label.split())) for label in labels):
        return Sign.GROWING_LIST
    if _grows_by_scrolling(page, document, scripts):
        return Sign.GROWING_LIST
    if any(hash_route(link.href) for link in page.links if link.kind is LinkKind.SELF):
        return Sign.HASH_ROUTES
    return Sign.EMPTY_MENU if has_empty_menu else None


def _grows_by_scrolling(page: UrlRecord, document: Document, scripts: list[Element]) -> bool:
    """Unless it also links to its next page, as many such lists do for crawlers."""
    short = (code for script in scripts if len(code := script.text) < _SHORT_SCRIPT)
    is_scripted = any(all(step.search(code) for step in _SCROLLING_STEPS) for code in short)
    if not (is_scripted or document.select_one(_SCROLLED_LIST)):
        return False
    return not any(map(is_further_page, [*page.references, *page.site_targets()]))


def _is_empty(element: Element) -> bool:
    return not element.select_one(_NOT_EMPTY) and bool(_LOADING.fullmatch(_text(element)))


def _awaits_a_menu(element: Element, document: Document) -> bool:
    """A template may leave a `nav` empty too, but then it has filled another."""
    is_named = _MENU_NAME.fullmatch(element.attr("id") or "")
    if not ((is_named or element.tag == "nav") and _is_empty(element)):
        return False
    return not (element.closest("nav:has(a)") if is_named else document.select_one("nav a"))


def _is_nearly_empty(page: UrlRecord, document: Document) -> bool:
    """Hardly any text, and either no link to the site or a few beside an element to fill."""
    if len(page.links) > 10 * _SHELL_LINKS or (links := len(page.site_targets())) > _SHELL_LINKS:
        return False
    if not (body := document.select_one("body")) or len(_text(body)) >= _SHELL_TEXT:
        return False
    return not links or any(map(_is_empty, body.select("div[id]")))


def _text(element: Element) -> str:
    unseen = element.select("script, style, noscript, template")
    hidden = {text for each in unseen for text in each.stripped_strings}
    return " ".join(text for text in element.stripped_strings if text not in hidden)
