"""A page after its scripts have run: what they added, and the row that comes of it."""

import re
from dataclasses import dataclass
from functools import cached_property, partial

from msgspec.structs import replace
from turbohtml import Document

from analysis.feed.records import Added, Link, LinkKind, Outcome, UrlRecord
from analysis.feed.warc import DOM_TYPE, conversion_record, payload_digest
from analysis.types.sketch import sketch_markup
from analysis.web import markup, urls
from analysis.web.reading import Reading
from analysis.web.responses import Answer
from analysis.web.scripts import hash_route
from analysis.web.site import Site
from analysis.web.text import sketch_text

SCRIPT = "script"  # the `tag` of a link that a script follows by itself

_NO_PROSE = "script, style, noscript, a, nav, aside, footer, select, button, dialog, [role=dialog]"
_SAME_PLACE = re.compile(r"(?:/index)?(?:\.html?)?/?(?:\?[^#]*)?(?=#|$)|\?.*")


class RenderedPage:
    def __init__(self, served: Reading, answer: Answer, dom: "Dom", site: Site) -> None:
        """`served` is the reading of `answer`, which is the page as the site sent it."""
        self._served, self._answer, self._dom, self._site = served, answer, dom, site
        self.document = self._parse_dom()
        is_docsify = bool(self.document.select_one("body[data-page] .markdown-section"))
        self._route_of = partial(hash_route, is_docsify=is_docsify)
        row = self._row = replace(served.row, canonical=None, script_shell=False)
        shown = replace(answer, url=dom.location.partition("#")[0], body=dom.html)
        markup.describe(row, shown, self.document, "utf-8", site, self._route_of)
        if dom.leaves_for:
            row.links += (self._link(dom.leaves_for),)

    @cached_property
    def script_links(self) -> tuple[Link, ...]:
        """Its links to places that the served page has no link to."""
        served = {link.target or link.href for link in self._served.row.links}
        return tuple(
            replace(link, by_script=True)
            for link in self._row.links
            if (link.target or link.href) not in served and link.kind is not LinkKind.SELF
        )

    def prose(self) -> tuple[list[str], list[str]]:
        """The pieces of text outside links and navigation, as served and as rendered."""
        served, _ = markup.parse(self._answer.body, self._answer.header("content-type"))
        return _prose(served), _prose(self._parse_dom())

    def redirect(self) -> UrlRecord | None:
        """The row of an app's route that only leads on to another."""
        row, hop = self._served.row, self._link(self._dom.location)
        if hop.target and _SAME_PLACE.sub("", hop.target) != _SAME_PLACE.sub("", row.url):
            about = row.status, row.content_type, row.time
            return UrlRecord(row.url, Outcome.REDIRECT, None, *about, redirect=hop)
        return None

    def reading(self, added: Added) -> Reading:
        """Unless scripts have added text, the row stays comparable with its unrendered kin."""
        served, row = self._served.row, self._row
        if added is Added.NOTHING:
            return Reading(replace(served, scripts_added=added), self._served.warc_record)
        if added is Added.LINKS:
            row = replace(served)
        else:
            row.markup_sketch = sketch_markup(self.document)
            row.text_sketch = sketch_text(self.document)
            row.content_hash = payload_digest(self._dom.html)
            if not served.script_shell:  # the health check asks again without a browser
                row.gist = served.gist
        record = conversion_record(row.url, self._dom.html)
        row.links = served.links + self.script_links
        row.actions = tuple(dict.fromkeys(served.actions + self._row.actions))
        row.references = tuple(dict.fromkeys(served.references + self._row.references))
        row.scripts_added, row.dom_length = added, len(record)
        return Reading(row, self._served.warc_record + record)

    def _parse_dom(self) -> Document:
        return markup.parse(self._dom.html, DOM_TYPE)[0]

    def _link(self, address: str) -> Link:
        link = self._site.link(self._answer.url, address, SCRIPT)
        route = self._route_of(address) if link.kind is LinkKind.SITE else None
        return replace(link, target=urls.with_route(link.target or "", route)) if route else link


@dataclass(frozen=True)
class Dom:
    """What the browser made of a page."""

    html: bytes  # in UTF-8
    location: str  # which a script may have changed
    leaves_for: str | None = None  # another document, which a script wanted to open


def _prose(document: Document) -> list[str]:
    body = document.remove(_NO_PROSE).select_one("body")
    return list(body.stripped_strings) if body else []
