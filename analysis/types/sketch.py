"""A page's markup in a few hundred bytes: enough to tell which template made it.

A sketch is its labels as text, a zero byte, and its features as sorted 16-bit hashes.
Labels are the words with which a page says what it is. Features are the tags, classes and ids
of the boxes that it is laid out in. This runs for every page of a crawl, so it must stay cheap.
"""

import re
import struct
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from zlib import crc32

from turbohtml import Document

# A label starts with one of these marks, which says where it stood.
BODY_CLASS, ARTICLE_CLASS, SCHEMA_TYPE = ".", "<", "@"

# Inline elements and table cells are left out: they follow the text, not the template.
_BOXES = (
    *("div", "section", "article", "main", "nav", "aside", "header", "footer"),
    *("form", "table", "ul", "ol", "dl", "h1", "h2"),
)
_ID_IS_ANCHOR = {"section", "dl", "h2"}
_STATEMENTS = "meta, link, li[id], [itemtype], script[type='application/ld+json']"
_JSON_LD_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"')
_NUMBER = re.compile(r"[0-9]+")

_MOST_CLASSES = 5  # of one box: those that follow tend to be the tags of a post
_MOST_ELEMENTS = 2000
_MOST_FEATURES = 400
_MOST_LABELS = 16  # of each mark
_LONGEST_LABEL = 60


def sketch_markup(document: Document) -> bytes:
    """The page's sketch. The document is left as it is."""
    elements = islice(document.iter_elements(_BOXES), _MOST_ELEMENTS)
    boxes = {(box.tag, box.attr("class"), box.attr("id")) for box in elements}
    features: set[int] = set()
    for box in boxes:
        features.update(_box_features(*box))

    schema_types = []
    for element in document.select(_STATEMENTS)[:_MOST_ELEMENTS]:
        attr = element.attr
        if item_type := attr("itemtype"):
            schema_types += item_type.rpartition("/")[2].split()
        elif element.tag == "script":
            schema_types += _JSON_LD_TYPE.findall(element.text)
        else:
            features.add(
                hash_feature(attr("rel") or attr("name") or attr("property") or attr("id"))
            )

    body = document.find("body")
    articles = [classes for tag, classes, _ in boxes if tag == "article"]
    only_article = articles[0] if len(articles) == 1 else None
    labels = [
        *_labels(BODY_CLASS, _class_names(body.attr("class") if body else None)),
        *_labels(ARTICLE_CLASS, _class_names(only_article)[:_MOST_CLASSES]),
        *_labels(SCHEMA_TYPE, schema_types),
    ]
    kept = sorted(features)[:_MOST_FEATURES]
    return b"%b\0%b" % (" ".join(labels).encode(), struct.pack(f"<{len(kept)}H", *kept))


def split_sketch(sketch: bytes) -> tuple[list[str], bytes]:
    """The labels, and the features as little-endian 16-bit numbers."""
    labels, _, features = sketch.partition(b"\0")
    return labels.decode().split(), features


def likeness(first: bytes, second: bytes) -> float:
    """The share of their features that two sketches have in common (Jaccard)."""
    ours, theirs = ({*struct.iter_unpack("<H", split_sketch(each)[1])} for each in (first, second))
    return len(ours & theirs) / max(len(ours | theirs), 1)


@lru_cache(4096)
def hash_feature(name: str | None) -> int:
    """Numbers make no difference: `post-12` and `post-345` are one feature."""
    return crc32(_NUMBER.sub("0", name or "").encode(errors="replace")) & 0xFFFF


@lru_cache(4096)
def _box_features(tag: str, classes: str | None, id_: str | None) -> tuple[int, ...]:
    names = [tag, *(f"{tag}.{name}" for name in (classes or "").split()[:_MOST_CLASSES])]
    if id_ and tag not in _ID_IS_ANCHOR:
        names.append(f"{tag}#{id_}")
    return tuple(map(hash_feature, names))


def _class_names(classes: str | None) -> list[str]:
    return _NUMBER.sub("0", classes).split() if classes else []


def _labels(mark: str, words: Iterable[str]) -> list[str]:
    first = islice(dict.fromkeys(words), _MOST_LABELS)
    return [mark + word for word in first if len(word) <= _LONGEST_LABEL and word.isprintable()]
