"""A page as the tags written in its source, their costs, and the set TG of ignored tags."""

import re
import struct
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from turbohtml import Token, TokenType, tokenize

from analysis.errors import SitemeasureError, UsageError
from analysis.planning.elements import ELEMENTS
from analysis.planning.scanner import MOST_CACHED_BYTES, scan
from analysis.planning.sets import Flags
from analysis.userfiles import read_text

TagSet = frozenset[str]  # a tag is spelled `p` or `/p`

# A tag's code is twice its name's number, plus one for an end tag.
Code = np.uint16
Codes = NDArray[Code]
MAX_TAG_NAMES = 2**15
_pack = struct.Struct("ii").pack  # a code and a cost


@dataclass(frozen=True)
class Tags:
    codes: Codes
    costs: NDArray[np.int32]


def tag_cost(tag: Token) -> int:
    """The paper's Definition 4."""
    return 1 + len(tag.attrs or ())


class TagReader:
    """Reads the pages of one site."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._by_outline: dict[bytes, bytes] = {}
        self._cached_bytes = 0

    def read(self, html: str) -> Tags:
        if self._cached_bytes > MOST_CACHED_BYTES:
            self._by_outline, self._cached_bytes = {}, 0
        outlines, tokens, _ = scan(html.encode(errors="replace"))
        known = self._by_outline.get
        packed = b"".join([known(outline) or self._learn(outline) for outline in outlines])
        codes, costs = np.frombuffer(packed, np.int32).reshape(-1, 2).T
        tags = tokens[costs.take(tokens) > 0]
        return Tags(codes.astype(Code).take(tags), costs.take(tags))

    def kept(self, ignored: TagSet) -> Flags:
        """By code: whether the tag counts."""
        kept = np.ones(2 * MAX_TAG_NAMES, bool)
        for tag in sorted(ignored):
            kept[self._start_code(tag.removeprefix("/")) + tag.startswith("/")] = False
        return kept

    def _learn(self, outline: bytes) -> bytes:
        token, packed = next(tokenize(outline.decode()), None), _pack(0, 0)
        if token and token.tag:
            code = self._start_code(token.tag) + (token.type is TokenType.END_TAG)
            packed = _pack(code, tag_cost(token))
        self._by_outline[outline] = packed
        self._cached_bytes += len(outline)
        return packed

    def _start_code(self, name: str) -> int:
        number = self._numbers.setdefault(name, len(self._numbers))
        if number >= MAX_TAG_NAMES:
            raise SitemeasureError(
                f"The site is over the limit of {MAX_TAG_NAMES:,} tag names. "
                "Leave out the files that are no HTML."
            )
        return 2 * number


# What each set under the paper's Table 1 adds to the one before.
_ADDITIONS = [
    "",
    "p /p b /b",
    "i /i u /u",
    "meta script /script br",
    "pre /pre center /center hr",
    "style /style img font /font",
    "strong /strong small /small",
    "h1 /h1 h2 /h2",
    "h3 /h3 h4 /h4 h5 /h5",
    "h6 /h6",
]
PAPER_TAG_SETS: dict[str, TagSet] = {
    f"TG{number}": frozenset(tags)
    for number, tags in enumerate(accumulate(addition.split() for addition in _ADDITIONS))
}

_NAME = r"[a-z][a-z0-9:_-]*"
_BRACKETED = re.compile(rf"<\s*([/\\]?)\s*({_NAME})(?:[\s/][^<>]*)?>")
_WORD = re.compile(r"[^\s,;|\"'{}\[\]]+")
_BARE = re.compile(rf"/?({_NAME})")
_DECORATION = re.compile(r"^\s*tg\d*\s*=|^[a-z ]+:\s|^\s*[-*•]\s|#.*")


def tag_set(choice: str | Path | TagSet) -> TagSet:
    """The tags of TG0 to TG9, or of a text file."""
    if isinstance(choice, frozenset):
        return choice
    if (tags := PAPER_TAG_SETS.get(str(choice).upper())) is not None:
        return tags
    if not Path(choice).exists():
        raise UsageError(f"{choice} is no tag set. Give TG0 to TG9, or a text file of tags.")
    return parse_tags(read_text(Path(choice)), str(choice))


def parse_tags(text: str, file_name: str = "The tag list") -> TagSet:
    """`<p>` and `</p>` are one tag each, as in the paper, and a bare `p` is both."""
    tags: set[str] = set()
    for number, written in enumerate(text.lower().splitlines(), start=1):
        line = _DECORATION.sub("", written)
        bracketed = [("/" if slash else "") + name for slash, name in _BRACKETED.findall(line)]
        words = _WORD.findall(_BRACKETED.sub(" ", line))
        is_alone = len(bracketed + words) == 1
        strange = [word for word in words if not _is_name(word, is_alone)]
        if not tags and "<" not in line and 2 * len(strange) > len(words):
            continue  # a title or a header
        if strange:
            raise UsageError(
                f"{file_name}, line {number}: {strange[0][:40]!r} is no tag. "
                "Write tags as <p>, </p> or p, and remarks after a #."
            )
        tags.update(bracketed, words, ("/" + word.lstrip("/") for word in words))
    if not tags and _DECORATION.sub("", text).strip():
        raise UsageError(f"{file_name} lists no tag. Write tags as <p>, </p> or p.")
    return frozenset(tags)


def _is_name(word: str, is_alone: bool) -> bool:
    """A word alone on its line may be any name. Beside others it must be a known element."""
    name = _BARE.fullmatch(word)
    return bool(name and (is_alone or name[1] in ELEMENTS or re.search(r"[:-]\w", word)))
