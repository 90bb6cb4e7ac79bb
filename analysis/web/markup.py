"""Reading a page's markup: its hyperlinks, and what it says about itself."""

import re
from collections.abc import Callable
from urllib.parse import unquote
from zlib import crc32

import turbohtml
from msgspec.structs import replace
from turbohtml import Document, Element
from w3lib.encoding import resolve_encoding

from analysis.feed.records import Link, LinkKind, UrlRecord
from analysis.web import urls
from analysis.web.actions import acting_targets
from analysis.web.responses import XHTML, Answer, decode_html, media_type
from analysis.web.site import Resolver, Site

MAX_TEXT = 300
# Every relative link repeats the base, so a huge one would make a huge log of a small page.
LONGEST_BASE = 1000

_LINKING = "a[href], area[href], x-frame[src], iframe[src], meta[http-equiv=refresh i]"
_ABOUT = (
    "base[href], meta[name=robots i], link[href]:is([rel~=canonical i], [rel~=next i],"
    "[rel~=prev i], [rel~=alternate i][hreflang])"
)
_EMBEDDING = "img, video, audio, source, embed, object, iframe, [style*='url(']"
_MEDIA_NAMES = ("src", "data-src", "srcset", "data", "style")
# A parser drops frames outside a frameset, and all else inside one. Renamed, each is kept.
_FRAME_TAG = re.compile(r"<(/?)(?=frame(?:set)?[\s/>])", re.IGNORECASE)
_MAY_HAVE_FRAMES = re.compile(r"<[fF][rR]")
# In XHTML these are closed, where HTML would read the rest of the page as their text.
_EMPTY_ELEMENT = re.compile(r"<((?!br\b)[a-z][\w:-]*)((?:\s[^<>]*)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[(?:.*?\]\]>|.*)", re.DOTALL)
# HTML Standard, "shared declarative refresh steps".
_REFRESH = re.compile(
    r"""\s*[\d.]+(?:(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*).*|'([^']*).*|(.*)))?""",
    re.IGNORECASE | re.DOTALL,
)
_LINK_HEADER = re.compile(r"""<([^<>]*)>[^<]*?(?:rel="?(?:next|prev)\b|hreflang=)""", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_SPACE = "".join(map(chr, range(ord(" ") + 1)))


def parse(body: bytes, content_type: str | None) -> tuple[Document, str]:
    """The page's tree, and Python's name for its encoding."""
    encoding, html = decode_html(body, content_type)
    if media_type(content_type or "") == XHTML:
        html = _CDATA.sub(lambda text: turbohtml.escape(text[0][9:-3]), html)
        html = _EMPTY_ELEMENT.sub(r"<\1\2></\1>", html)
    if _MAY_HAVE_FRAMES.search(html):
        html = _FRAME_TAG.sub(r"<\1x-", html)
    document = turbohtml.parse(html, allow_declarative_shadow_roots=False)
    return document, resolve_encoding(encoding) or "utf-8"


def describe(
    page: UrlRecord,
    answer: Answer,
    document: Document,
    encoding: str,
    site: Site,
    route_of: Callable[[str], str | None] | None = None,
) -> None:
    """Fill in the row of a page. For a rendered one, `route_of` gives an href's hash route."""
    about: dict[str, list[Element]] = {"base": [], "meta": [], "link": []}
    for element in document.select(_ABOUT):
        about[element.tag].append(element)
    target_of = _resolver(answer.url, about["base"], encoding, site)
    anchors = _hyperlinks(document, page.url, target_of)
    if route_of:
        anchors = [(element, _routed(link, route_of(link.href))) for element, link in anchors]
    page.links = tuple([link for _, link in anchors])
    page.actions = acting_targets(document, anchors)

    if title := document.select_one("title:not(svg title)"):
        page.title = _one_line(title.text)
    if root := document.select_one("html"):
        page.language = _one_line(root.attr("lang") or root.attr("xml:lang") or "") or None
    directives = [meta.attr("content") or "" for meta in about["meta"]]
    page.noindex = any(map(_forbids_indexing, [*directives, answer.header("x-robots-tag")]))

    references = []
    for element in about["link"]:
        target = target_of(element.attr("href") or "")
        if "canonical" not in (element.attr("rel") or "").lower():
            references.append(target)
        elif not page.canonical:
            page.canonical = target[0]
    in_headers = [*_LINK_HEADER.findall(answer.header("link")), refresh(answer.header("refresh"))]
    references += map(site.resolver(answer.url), filter(None, in_headers))
    page.references = tuple({url: 0 for url, kind in references if url and kind is LinkKind.SITE})

    page.gist = _gist(page, document)


def refresh(content: str) -> str | None:
    """The href in a Refresh header or a meta refresh, or None if that is malformed."""
    found = _REFRESH.fullmatch(content)
    return (found[1] or found[2] or found[3] or "") if found else None


def visible_text(document: Document) -> list[str]:
    """The pieces of text that a reader sees. This strips the document of the rest."""
    return list(document.remove("script, style, noscript, template").stripped_strings)


def media_addresses(document: Document) -> set[str]:
    """What the page embeds: images, films and the like."""
    embedding = document.select(_EMBEDDING)
    return {value for each in embedding for name in _MEDIA_NAMES if (value := each.attr(name))}


def resolver_of(url: str, document: Document, encoding: str, site: Site) -> Resolver:
    """For the hrefs of the page at `url`."""
    return _resolver(url, document.select("base[href]"), encoding, site)


def _forbids_indexing(directives: str) -> bool:
    return any(part.strip() in {"noindex", "none"} for part in directives.lower().split(","))


def _resolver(url: str, bases: list[Element], encoding: str, site: Site) -> Resolver:
    base = urls.resolve(url, bases[0].attr("href") or "", encoding) if bases else None
    if not (base and urls.split(base)):
        return site.resolver(url, encoding)
    return site.resolver(base, encoding, only_absolute=len(base) > max(LONGEST_BASE, len(url)))


def _hyperlinks(document: Document, url: str, target_of: Resolver) -> list[tuple[Element, Link]]:
    templates = document.select("template:not([shadowrootmode])")
    inert = {element.position for template in templates for element in template.select(_LINKING)}
    # A parser copies a misnested anchor. Its copies share one place in the source.
    by_place: dict[tuple[int, int], tuple[Element, Link]] = {}
    for element in document.select(_LINKING):
        tag, text = element.tag, ""
        if tag == "a":
            href, text = element.attr("href") or "", element.text
        elif (found := _other_href(element)) is None:
            continue
        else:
            href, tag = found, tag.removeprefix("x-")
        place = element.position or (0, 0)
        if place in by_place:
            text = f"{by_place[place][1].text} {text}"
        text = _one_line(text) or _image_text(element)
        target: str | None
        if place in inert:
            target, kind = None, LinkKind.INERT
        elif href.lstrip(_SPACE)[:1] in "#":
            target, kind = url, LinkKind.SELF
        else:
            target, kind = target_of(href)
        by_place[place] = element, Link(href, target, kind, tag, element.attr("rel") or "", text)
    return [by_place[place] for place in sorted(by_place)]


def _routed(link: Link, route: str | None) -> Link:
    if route is None or not link.target or link.kind not in {LinkKind.SITE, LinkKind.SELF}:
        return link
    return replace(link, target=urls.with_route(link.target, route), kind=LinkKind.SITE)


def _other_href(element: Element) -> str | None:
    if element.tag == "meta":
        return refresh(element.attr("content") or "")
    return element.attr("href" if element.tag == "area" else "src") or ""


def _one_line(text: str) -> str:
    return " ".join(text.split())[:MAX_TEXT]


def _image_text(element: Element) -> str:
    image = element if element.tag == "area" else element.select_one("img[alt]")
    return _one_line(image.attr("alt") or "") if image else ""


def _gist(page: UrlRecord, document: Document) -> int:
    """A hash that a log-in form or an error page keeps, whatever URL and ids it repeats."""
    own_path = urls.path_of(page.url)
    paths = [link.href.partition("?")[0] for link in page.links if own_path != link.href]
    heading = page.title or " ".join(body.text[:2000] for body in document.select("body"))
    echo = _WORD.findall(unquote(page.url))
    words = [word for word in _WORD.findall(heading) if word.isalpha() and word not in echo]
    return crc32(" ".join([*words, *paths]).encode(errors="replace"))
