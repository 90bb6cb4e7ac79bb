"""A name for each type, from the site's own words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from analysis.types.grouping import stated_type
from analysis.types.patterns import ANY, WORD, held_by_most, outline_of
from analysis.types.sketch import ARTICLE_CLASS, BODY_CLASS, SCHEMA_TYPE, split_sketch

_LONGEST_QUOTE = 30
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TITLE_PARTS = re.compile(r"\s+[-|–—·»:<>]+\s+|:\s+")  # noqa: RUF001
_TYPE_CLASS = re.compile(r"(?:node--)?type-(.+)")
_SILENT_FOLDERS = {"page", "YYYY", "node", "index.php", "wiki", "html"}
_FINAL_S = re.compile(
    r"(?:(?<=\w{3}[^aeiosuw])|(?<=\w\w[glmptu]e))s$"
)  # "forum pages" are at /forums/
_PLURALS = {
    "blog": "blog posts",
    "book": "book pages",
    "forum": "forum topics",
    "news": "news items",
    "person": "people",
}
# Body classes that say what a page is, the most telling first. Most others say how it looks.
_CLASS_NAMES = {
    "category": "category lists",
    "tag": "tag lists",
    "author": "author lists",
    "date": "date archives",
    "blog": "post lists",
    "search": "search results",
    "page-taxonomy": "topic lists",
    "path-taxonomy": "topic lists",
    "archive": "archives",
    "post": "posts",
    "product": "products",
    "article": "articles",
}
# The types of schema.org that describe a page's subject, and not its publisher or a widget.
_SCHEMA_NAMES = {
    "Product": "products",
    "Recipe": "recipes",
    "Event": "events",
    "JobPosting": "job postings",
    "Course": "courses",
    "Dataset": "data sets",
    "DiscussionForumPosting": "forum topics",
    "QAPage": "questions",
    "NewsArticle": "news articles",
    "BlogPosting": "posts",
    "ProfilePage": "profiles",
    "Article": "articles",
    "CollectionPage": "lists",
}


@dataclass(frozen=True)
class Specimens:
    """Some pages of one type."""

    urls: Sequence[str]
    sketches: Sequence[bytes]
    titles: Sequence[str]
    pattern: str


def name_types(types: Sequence[Specimens]) -> list[str]:
    """Distinct names. Give the largest type first: it has the first choice."""
    # What the titles of most types say is the site's name or motto.
    phrases = Counter(phrase for each in types for phrase in _title_phrases(each.titles))
    site_name = {phrase for phrase, count in phrases.items() if 2 * count > len(types)}
    names: list[str] = []
    for each in types:
        choices = [name for name in _choices(each, site_name) if name]
        numbered = (f"{choices[0]} {number}" for number in range(2, len(types) + 2))
        names.append(next(name for name in (*choices, *numbered) if name not in names))
    return names


def _choices(pages: Specimens, site_name: set[str]) -> Iterator[str | None]:
    """Names that fit, the best first."""
    count = len(pages.urls)
    outlines = [outline_of(url) for url in pages.urls]
    if all(outline.is_home for outline in outlines):
        yield "home page" if count == 1 else "home pages"
    yield from _stated_names(pages.sketches)

    noun = "lists" if 4 * sum(each.is_further_page for each in outlines) >= count else "pages"
    namespaces = held_by_most((each.family[2] for each in outlines), count)
    folders = pages.pattern.partition("?")[0].split("/")[:-1]
    places = [step for step in folders if len(step) > 2 and ANY not in step]
    for place in (*namespaces, *reversed(places)):
        if place not in _SILENT_FOLDERS and (words := _words(place)):
            yield f"{_FINAL_S.sub('', words)} {noun}"
    for phrase in _title_phrases(pages.titles):
        if phrase not in site_name:
            yield f"{_quoted(phrase)} {noun}"
            break
    is_wiki = any(label.endswith("wiki") for label in split_sketch(pages.sketches[0])[0])
    yield f"wiki {noun}" if is_wiki or "wiki" in places else f"general {noun}"
    for part in _TITLE_PARTS.split(pages.titles[0]):
        if part and part not in site_name:
            yield f"{noun} like {_quoted(part)}"


def _stated_names(sketches: Sequence[bytes]) -> Iterator[str | None]:
    """What the pages' classes and their schema.org types say that they are."""
    yield from map(_plural, held_by_most(filter(None, map(stated_type, sketches)), len(sketches)))
    labels = (label for sketch in sketches for label in split_sketch(sketch)[0])
    usual = held_by_most(labels, len(sketches))
    body, article, schema = (
        [label[1:] for label in usual if label[0] == mark]
        for mark in (BODY_CLASS, ARTICLE_CLASS, SCHEMA_TYPE)
    )
    yield next((name for word, name in _CLASS_NAMES.items() if word in body), None)
    yield from (_plural(match[1]) for match in map(_TYPE_CLASS.fullmatch, article) if match)
    yield next((name for word, name in _SCHEMA_NAMES.items() if word in schema), None)


def _title_phrases(titles: Sequence[str]) -> list[str]:
    """The words with which most titles, or a part of them, begin or end. The longest first."""
    phrases = (phrase for title in titles for phrase in dict.fromkeys(_ends(title)))
    return sorted(filter(WORD.search, held_by_most(phrases, len(titles))), key=len, reverse=True)


def _ends(title: str) -> Iterable[str]:
    for part in _TITLE_PARTS.split(title):
        words = part.split()
        for length in range(1, min(len(words), 12) + 1):
            yield from (" ".join(end).strip(":,") for end in (words[:length], words[-length:]))


def _quoted(text: str) -> str:
    return f"“{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE].rstrip() + ANY}”"


def _words(name: str) -> str:
    return " ".join(WORD.findall(_CAMEL_HUMP.sub(" ", name))).lower()[:_LONGEST_QUOTE]


def _plural(name: str) -> str:
    rest, space, last = _words(name).rpartition(" ")
    if last in _PLURALS:
        last = _PLURALS[last]
    elif last.endswith(("x", "sh", "ch", "ss")):
        last += "es"
    elif last and not last.endswith("s"):
        last = re.sub(r"(?<=[^aeiou])y$", "ie", last) + "s"
    return "general pages" if (rest, last) == ("", "pages") else rest + space + last
