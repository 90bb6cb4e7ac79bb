"""Reading a page: its hyperlinks, and what it says about itself."""

import re

import turbohtml
from turbohtml import Document, Element

from analysis.feed.records import Link, LinkKind, UrlRecord
from analysis.web import urls
from analysis.web.actions import acting_targets
from analysis.web.responses import decode_html
from analysis.web.site import Site

MAX_TEXT = 300
_SHELL_TEXT = 300

_LINKING = "a[href], area[href], x-frame[src], iframe[src], meta[http-equiv=refresh i]"
_ABOUT = "base[href], meta[name=robots i], link[rel~=canonical i][href]"
_EMBEDDING = "img, video, audio, source, embed, object, iframe, [style*='url(']"
_MEDIA_NAMES = ("src", "data-src", "srcset", "data", "style")
# A parser drops frames outside a frameset, and all else inside one. Renamed, each is kept.
_FRAME_TAG = re.compile(r"<(/?)(?=frame(?:set)?[\s/>])", re.IGNORECASE)
_MAY_HAVE_FRAMES = re.compile(r"<[fF][rR]")
# HTML Standard, "shared declarative refresh steps".
_REFRESH = re.compile(
    r"""\s*[\d.]+(?:(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*).*|'([^']*).*|(.*)))?""",
    re.IGNORECASE | re.DOTALL,
)
_SPACE = "".join(map(chr, range(ord(" ") + 1)))


def parse(body: bytes, content_type: str | None) -> tuple[Document, str]:
    """The page's tree, and its encoding."""
    encoding, html = decode_html(body, content_type)
    if _MAY_HAVE_FRAMES.search(html):
        html = _FRAME_TAG.sub(r"<\1x-", html)
    return turbohtml.parse(html, allow_declarative_shadow_roots=False), encoding


def describe(page: UrlRecord, document: Document, encoding: str, site: Site, url: str) -> None:
    """Fill in the row of a page that was served at `url`."""
    about: dict[str, list[Element]] = {"base": [], "meta": [], "link": []}
    for element in document.select(_ABOUT):
        about[element.tag].append(element)
    base = _base_url(url, about["base"], encoding)
    anchors = _hyperlinks(document, page.url, site, base, encoding)
    page.links = tuple([link for _, link in anchors])
    page.actions = acting_targets(document, anchors)
    if title := document.select_one("title:not(svg title)"):
        page.title = _one_line(title.text)
    if root := document.select_one("html"):
        page.language = _one_line(root.attr("lang") or root.attr("xml:lang") or "") or None
    if about["link"]:
        page.canonical = site.resolver(base, encoding)(about["link"][0].attr("href") or "")[0]
    page.noindex |= any(forbids_indexing(meta.attr("content") or "") for meta in about["meta"])
    if not any(link.kind is LinkKind.SITE for link in page.links):
        page.script_shell = _is_script_shell(document)


def forbids_indexing(directives: str) -> bool:
    return any(part.strip() in {"noindex", "none"} for part in directives.lower().split(","))


def visible_text(document: Document) -> list[str]:
    """The pieces of text that a reader sees. This strips the document of the rest."""
    return list(document.remove("script, style, noscript, template").stripped_strings)


def media_addresses(document: Document) -> set[str]:
    """What the page embeds: images, films and the like."""
    embedding = document.select(_EMBEDDING)
    return {value for each in embedding for name in _MEDIA_NAMES if (value := each.attr(name))}


def _base_url(url: str, bases: list[Element], encoding: str) -> str:
    base = urls.resolve(url, bases[0].attr("href") or "", encoding) if bases else None
    return base if base and urls.split(base) else url


def _hyperlinks(
    document: Document, url: str, site: Site, base: str, encoding: str
) -> list[tuple[Element, Link]]:
    target_of = site.resolver(base, encoding)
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
        if href.lstrip(_SPACE)[:1] in "#":
            target, kind = url, LinkKind.SELF
        else:
            target, kind = target_of(href)  # type: ignore[assignment]
        by_place[place] = element, Link(href, target, kind, tag, element.attr("rel") or "", text)
    return [by_place[place] for place in sorted(by_place)]


def _other_href(element: Element) -> str | None:
    if element.tag != "meta":
        return element.attr("href" if element.tag == "area" else "src") or ""
    refresh = _REFRESH.fullmatch(element.attr("content") or "")
    return (refresh[1] or refresh[2] or refresh[3] or "") if refresh else None


def _one_line(text: str) -> str:
    return " ".join(text.split())[:MAX_TEXT]


def _image_text(element: Element) -> str:
    image = element if element.tag == "area" else element.select_one("img[alt]")
    return _one_line(image.attr("alt") or "") if image else ""


def _is_script_shell(document: Document) -> bool:
    has_script = document.select_one("script:not([type*=json i])") is not None
    return has_script and sum(map(len, visible_text(document))) < _SHELL_TEXT
