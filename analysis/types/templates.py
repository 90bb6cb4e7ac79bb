"""From pages to their types. This needs no crawl, so it serves a folder or a WARC file too."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from analysis.feed.graph import Ids
from analysis.types.grouping import group_pages
from analysis.types.naming import Specimens, name_types
from analysis.types.patterns import ANY, common_pattern, outline_of

NO_TYPE = -1
MOST_TYPES = 25
OTHER_PAGES = "other pages"
_SPECIMENS = 100
_EXAMPLES = 3


@dataclass(frozen=True)
class Template:
    name: str
    pattern: str
    specimens: list[int]  # some of its pages, drawn evenly
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Templates:
    template_of: Ids  # by page: an index of `templates`
    templates: tuple[Template, ...]  # the largest first, and "other pages" last


def find_templates(
    urls: Sequence[str], sketches: Sequence[bytes], titles: Sequence[str] | None = None
) -> Templates:
    """Group and name pages. A URL may also be a file's path within a saved site."""
    if not urls:
        return Templates(np.zeros(0, np.int32), ())
    outlines = [outline_of(url) for url in urls]
    titles = titles or [""] * len(urls)
    groups = group_pages(outlines, sketches)
    order = np.argsort([crc32(url.encode(errors="replace")) for url in urls], kind="stable")
    by_group = order[np.argsort(groups[order], kind="stable")]
    members = np.split(by_group, np.cumsum(np.bincount(groups))[:-1])
    members.sort(key=lambda pages: (-len(pages), urls[pages[0]]))

    # A template of one page is no type, unless that is the home page.
    named = [pages for pages in members if len(pages) > 1 or outlines[pages[0]].is_home]
    named = named[: MOST_TYPES - 1]
    template_of = np.full(len(urls), len(named), np.int32)
    for index, pages in enumerate(named):
        template_of[pages] = index
    others = order[template_of[order] == len(named)]

    drawn = [pages[:_SPECIMENS].tolist() for pages in (*named, others) if len(pages)]
    specimens = [
        Specimens(
            addresses := [urls[page] for page in pages],
            [sketches[page] for page in pages],
            [titles[page] for page in pages],
            common_pattern(addresses),
        )
        for pages in drawn
    ]
    names = [*name_types(specimens[: len(named)]), OTHER_PAGES if named else "pages"]
    return Templates(
        template_of,
        tuple(
            Template(name, each.pattern, pages, _examples(each))
            for name, each, pages in zip(names, specimens, drawn, strict=False)
        ),
    )


def _examples(pages: Specimens) -> tuple[str, ...]:
    """First pages with plain addresses that fit the pattern show a type best."""
    folder = re.split(f"{ANY}|YYYY|N|[?]", pages.pattern)[0]

    def oddness(url: str) -> tuple[bool, ...]:
        outline = outline_of(url)
        return outline.is_further_page, not outline.address.startswith(folder), "?" in url

    return tuple(sorted(pages.urls, key=oddness)[:_EXAMPLES])
