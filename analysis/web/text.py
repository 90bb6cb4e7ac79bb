"""A page's text as a sketch: a hash of each piece, small enough to keep for every page.

A piece is a text node, or the address of a picture or film. Which pieces are the template's shows
only across pages, so a sketch keeps them all: see `analysis.content.texts`.
"""

import re
import struct
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, filterfalse
from typing import NamedTuple
from zlib import crc32

from turbohtml import Document, Element

# The pieces that stand for two kinds of form field.
_PASSWORD_FIELD, _TEXT_AREA = "<password>", "<textarea>"
PASSWORD_FIELD, TEXT_AREA = crc32(_PASSWORD_FIELD.encode()), crc32(_TEXT_AREA.encode())

_CODE = frozenset({"script", "style", "template", "textarea"})
_NAVIGATION = frozenset({"a", "nav", "aside", "footer", "select", "button"})
_MEDIA = "img, video, audio, source, embed, object, iframe, x-frame, [style*='url(']"
_OF_NOTE = ", ".join([*_NAVIGATION, *_CODE, "h1", "input[type=password i]", _MEDIA])
_MEDIA_ADDRESSES = ("data-src", "src", "srcset", "data", "style")
_PIXEL_WIDTHS = {"0", "1", "2"}  # a visitor counter has a new address each time
_MOST_REPEATS = 1024  # highlighted source code has tens of thousands of pieces, few of them unlike
_MOST_WORDS = 2**16 - 1

# What changes from one visit to the next. Each case starts with a digit, which is quick to find.
_PASSING = re.compile(
    rb"""\d(?:
        \d?:\d\d:\d\d(?:[.,]\d+)?                                         # a clock
      | [0-9a-f]{15,}                                                     # a token
      | \d?[.,]\d{1,9}\ ?(?:m?s|secs?|seconds|Sekunden|se[cg]\w+s)\b    # time to build the page
      | \d{0,3}\ (?:sec|min|hour|day|week|month|year)[a-z]*\.?\ ago
      | [\d,.]{0,12}\ (?:views|hits|reads|visits|visitors|queries)\b
    )""",
    re.VERBOSE,
)
# "It is now 4 Jan 2027, 15:30" may be all that tells two pages apart, but it is no one's words.
_TIMESTAMP = re.compile(rb"(?=.{0,80}\d:\d\d)(?=.{0,80}\b(?:19|20)\d\d\b).{0,100}")
_MASK = b"\x01"
_COLON, _SPACE = b": "  # as numbers, which are found faster
_TOKEN_START = re.compile(rb"\b[a-f]+\x01")

_UNWRITTEN = re.compile(
    r"(?:page|topic|article)\b[^.]{0,40}(?:does not|doesn.t) (?:yet exist|exist yet)"
    r"|currently no text in this page"
    r"|existiert noch nicht|noch nicht existiert|Seite gefolgt, die nicht vorhanden"
    r"|n.existe pas encore|no existe todavía|aún no existe|ainda não existe"
    r"|non esiste ancora|non ancora esistente|bestaat nog niet|nog niet bestaat"
    r"|jeszcze nie istnieje|o tym tytule nie istnieje|(?:ještě|dosud) neexistuje|finns inte ännu"
    r"|inte finns ännu|(?:ещё|пока) не существует|ще не існує|що не існує"
    r"|henüz (?:mevcut değil|var olmayan)|まだ存在し(?:ません|ない)|尚不存在|아직 없는"
)
_MOST_WORDS_IF_UNWRITTEN = 400


class TextSketch(NamedTuple):
    prose: Sequence[int]  # text and media in source order, outside links and navigation
    words: Sequence[int]  # of each piece of prose; 0 for media and timestamps
    labels: Sequence[int]  # the text of links and navigation, in no order

    @classmethod
    def unpack(cls, packed: bytes) -> "TextSketch":
        if not packed:
            return cls((), (), ())
        (prose,) = struct.unpack_from("<I", packed)
        labels = (len(packed) - 4 - 6 * prose) // 4
        numbers = struct.unpack_from(f"<{prose}I{prose}H{labels}I", packed, 4)
        return cls(numbers[:prose], numbers[prose : 2 * prose], numbers[2 * prose :])

    def pack(self) -> bytes:
        prose, labels = len(self.prose), len(self.labels)
        return struct.pack(
            f"<I{prose}I{prose}H{labels}I", prose, *self.prose, *self.words, *self.labels
        )


def sketch_text(document: Document) -> bytes:
    """The packed `TextSketch` of a page."""
    if not (body := document.select_one("body")):
        return b""
    texts, labels, media = _pieces(body)
    plain = _plain([*texts, *labels])
    prose, hashes = plain[: len(texts)], list(map(crc32, plain))
    words = _word_counts(prose) + [0] * len(media)
    embedded = [crc32(address.encode(errors="replace")) for address in media]
    return TextSketch(
        [*hashes[: len(texts)], *embedded], words, sorted(hashes[len(texts) :])
    ).pack()


def prose_pieces(document: Document) -> list[tuple[int, str]]:
    """The hash and the text of each piece of prose that the page's sketch holds."""
    body = document.select_one("body")
    texts = _pieces(body)[0] if body else []
    return list(zip(map(crc32, _plain(texts)), texts, strict=True))


def says_unwritten(document: Document) -> bool:
    """Whether a page says, and says little else, that nobody has written it yet, as wikis do."""
    body = document.select_one("body")
    prose = " ".join(_pieces(body)[0]) if body else ""
    return prose.count(" ") < _MOST_WORDS_IF_UNWRITTEN and bool(_UNWRITTEN.search(prose))


def _pieces(body: Element) -> tuple[Collection[str], set[str], Collection[str]]:
    """The prose, the labels and the media."""
    navigation, code, headings, media = [], [], [], []
    for element in body.select(_OF_NOTE):
        if (tag := element.tag) in _NAVIGATION:
            navigation.append(element)
        elif tag in _CODE:
            code.append(element)
        elif tag == "h1":
            headings.append(element)
        elif tag == "input":
            media.append(_PASSWORD_FIELD)
        elif element.attr("width") not in _PIXEL_WIDTHS:
            media.append(next(filter(None, map(element.attr, _MEDIA_ADDRESSES)), ""))
    unread = _strings(code)
    labels = _strings(navigation) - _strings(headings) - unread  # a menu may repeat the heading
    prose = list(filterfalse((labels | unread).__contains__, body.stripped_strings))
    if any(element.tag == "textarea" for element in code):
        labels.add(_TEXT_AREA)
    unrepeated = dict.fromkeys(prose) if len(prose) > _MOST_REPEATS else prose
    return unrepeated, labels, dict.fromkeys(filter(None, media))


def _word_counts(pieces: list[bytes]) -> list[int]:
    counts = [
        0 if _COLON in piece and _TIMESTAMP.fullmatch(piece) else piece.count(_SPACE) + 1
        for piece in pieces
    ]
    return [count if count < _MOST_WORDS else _MOST_WORDS for count in counts]


def _strings(elements: Iterable[Element]) -> set[str]:
    return set(chain.from_iterable([element.stripped_strings for element in elements]))


def _plain(texts: Collection[str]) -> list[bytes]:
    """Each text with single spaces, and with a mask for its tokens and times."""
    if not texts:
        return []
    joined = b" ".join("\0".join(texts).encode(errors="replace").split())
    masked, masks = _PASSING.subn(_MASK, joined)
    return (_TOKEN_START.sub(_MASK, masked) if masks else masked).split(b"\0")
