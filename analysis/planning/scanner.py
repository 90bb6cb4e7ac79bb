"""A page as the *outlines* of its tokens, from one compiled pass over its bytes.

An outline is a tag, a comment or a character reference as written, less the values that differ
from tag to tag: `<a class="next big" href="https://a.test/2" title="More">` has the outline
`<a class="next" href="https://x" title="x">`. A site has millions of tags but few outlines, so
the tokenizer and all other Python code run once for each outline. This module only finds where
tokens end, by the states of the HTML standard's tokenizer, and a test holds it to turbohtml's.
It differs in one point: a title, a style or a script holds only text inside SVG and MathML too.
"""

import string
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.planning.compiling import (
    HASH_START,
    Hashes,
    Numbers,
    compiled,
    compiled_part,
    hashed,
    new_numbering,
    number_of,
)
from analysis.planning.elements import PROSE, REFERRING, words

Bytes = NDArray[np.uint8]

# The first two outlines of every page. Runs of text count once, and white space not at all.
TEXT, NO_BREAK_SPACE = 0, 1
_NO_TEXT = -1
MOST_CACHED_BYTES = 2**24  # of outlines, by a reader of many pages


class Scan(NamedTuple):
    outlines: list[bytes]  # each once
    tokens: Numbers  # in source order, as indexes of `outlines`
    values: list[bytes]  # each `name=value`: ids, references to them, and title and style text


def scan(html: bytes) -> Scan:
    """`html` is valid UTF-8."""
    # Compiled code checks no bounds. Each `<` or `&` gives one outline and two texts at most.
    most = html.count(b"<") + html.count(b"&") + 2
    outlines, values = np.empty((2, len(html) + most + 2), np.uint8)
    tokens = np.empty(3 * most, np.int32)
    page = np.frombuffer(html + _END, np.uint8)
    sizes = _scan(page, outlines, tokens, values, *new_numbering(most))
    return Scan(
        outlines[: sizes[0]].tobytes().split(_END)[:-1],
        tokens[: sizes[1]],
        values[: sizes[2]].tobytes().split(_END)[:-1],
    )


def _name_table(names_by_kind: dict[int, Iterable[str]]) -> Hashes:
    """For `_kind_of`: rows of a name's hash and its kind."""
    with np.errstate(over="ignore"):
        rows = [
            (reduce(hashed, name.encode(), HASH_START), kind)
            for kind, names in names_by_kind.items()
            for name in sorted(names)
        ]
    return np.array(rows, np.uint64)


def _one_of(characters: str, *, and_non_ascii: bool = False) -> NDArray[np.bool_]:
    """By byte: whether it is one of these."""
    table = np.zeros(256, bool)
    table[0x80:0xFF] = and_non_ascii
    table[list(characters.encode("latin-1"))] = True
    return table


_END = b"\xff"  # no byte of UTF-8, so it ends the page, and each outline and value
_EOF = _END[0]
_LT, _GT, _SLASH, _EQUALS, _QUOTE, _APOSTROPHE, _BANG, _QUESTION = b"<>/=\"'!?"
_AMPERSAND, _SEMICOLON, _HASH, _PERCENT, _COLON, _X = b"&;#%:x"
_WHITE, _ALPHANUMERIC = "\t\n\f\r ", string.ascii_letters + string.digits
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_IS_WHITE, _IS_LETTER, _IS_HEX = map(_one_of, (_WHITE, string.ascii_letters, string.hexdigits))
_ENDS_NAME = _one_of(f"{_WHITE}/>\xff")
_ENDS_ATTRIBUTE_NAME = _one_of(f"{_WHITE}/>=\xff")
_ENDS_WORD = ~_IS_LETTER
_ENDS_BARE_VALUE = _one_of(f"{_WHITE}>\xff")
_IN_REFERENCE = _one_of(f"{_ALPHANUMERIC}#")
_IN_PLAIN_VALUE = _one_of(f"{_ALPHANUMERIC}_/.:~?=&+,;@()!*$-", and_non_ascii=True)
_COMMENT_START, _COMMENT_END, _ODD_COMMENT_END, _NBSP, _DATA, _ON = (
    np.frombuffer(text, np.uint8) for text in (b"<!--", b"-->", b"--!>", b"&nbsp", b"data-", b"on")
)

# Kinds of element. From `_RAW` on, all that follows the start tag is text, up to the end tag.
_USUAL, _FOREIGN, _RAW, _RAW_AND_NOTED, _SCRIPT, _PLAINTEXT = range(6)
_ELEMENTS = _name_table(
    {
        _FOREIGN: words("math svg"),
        _RAW: words("iframe noembed noframes noscript textarea xmp"),
        _RAW_AND_NOTED: words("style title"),
        _SCRIPT: words("script"),
        _PLAINTEXT: words("plaintext"),
    }
)
# Kinds of attribute, by what an outline keeps of the value.
_ALL, _FIRST_WORD, _SCHEME, _NOTHING, _NOTHING_BUT_NOTED = range(5)
_ATTRIBUTES = _name_table(
    {
        _FIRST_WORD: words("class"),
        _SCHEME: words("about action href resource src"),
        _NOTHING_BUT_NOTED: REFERRING | {"id"},
        _NOTHING: PROSE | words("d datetime points srcset"),
    }
)


@compiled
def _scan(
    page: Bytes,
    outlines: Bytes,
    tokens: Numbers,
    values: Bytes,
    slots: Numbers,
    keys: Hashes,
) -> tuple[int, int, int]:
    """Fill in `outlines`, `tokens` and `values`, and return how much of each is used.

    Each turn reads one token at `at`. Its outline is drafted in `outlines[written:end]`, and stays
    there only if it is new. `text` is the kind of text that the token is, or that follows it.
    """
    outlines[0] = outlines[1] = _EOF
    # Given a bare constant, numba would compile each helper once more, for just that value.
    written = distinct = int(np.int64(2))
    at = count = noted = foreign_depth = int(np.int64(0))
    while page[at] != _EOF:
        start, end, byte = at, written, page[at]
        text = _NO_TEXT
        if byte == _LT:
            is_end_tag = page[at + 1] == _SLASH
            if _IS_LETTER[page[at + 1 + is_end_tag]]:
                name, name_end = _name_at(page, at + 1 + is_end_tag, _ENDS_NAME)
                at, end, noted = _outline_tag(page, start, name_end, outlines, end, values, noted)
                if end == written:  # the page ends inside the tag
                    break
                kind = _kind_of(name, _ELEMENTS)
                # Only in SVG and MathML does a slash close an element, as in `<title/>`.
                is_closed = outlines[end - 2] == _SLASH and (kind == _FOREIGN or foreign_depth > 0)
                if kind == _FOREIGN:
                    foreign_depth = max(foreign_depth + (-1 if is_end_tag else 1 - is_closed), 0)
                elif kind >= _RAW and not (is_end_tag or is_closed):
                    raw_start, at = at, _raw_text_end(page, at, name, kind)
                    if kind == _RAW_AND_NOTED and not foreign_depth:
                        noted = _note(page, start + 1, name_end, raw_start, at, values, noted)
                    for inside in range(raw_start, at):
                        if not _IS_WHITE[page[inside]]:
                            text = TEXT
                            break
            elif is_end_tag or page[at + 1] in (_BANG, _QUESTION):
                at = _comment_end(page, at)
                end = _copy(page, start, at, outlines, end)
            else:
                at, text = at + 1, TEXT
                end = _copy(page, start, at, outlines, end)
        elif byte == _AMPERSAND and _IN_REFERENCE[page[at + 1]]:
            text = NO_BREAK_SPACE if _stands_at(page, at, _NBSP) else TEXT
            at += 1
            while _IN_REFERENCE[page[at]]:
                at += 1
            at += page[at] == _SEMICOLON
            end = _copy(page, start, at, outlines, end)
        elif byte == 0xC2 and page[at + 1] == 0xA0:
            at, text = at + 2, NO_BREAK_SPACE
        elif _IS_WHITE[byte]:
            at += 1
        else:
            at, text = at + 1, TEXT
            while page[at] != _LT and page[at] != _AMPERSAND and page[at] != _EOF:
                at += 1

        if end > written:
            key = HASH_START
            for inside in range(written, end):
                key = hashed(key, outlines[inside])
            tokens[count] = number_of(key, distinct, slots, keys)
            if tokens[count] == distinct:
                outlines[end] = _EOF
                written, distinct = end + 1, distinct + 1
            count += 1
        if text != _NO_TEXT and not (count and tokens[count - 1] <= text):
            tokens[count] = text
            count += 1
    return written, count, noted


@compiled_part
def _outline_tag(
    page: Bytes, start: int, at: int, outlines: Bytes, written: int, values: Bytes, noted: int
) -> tuple[int, int, int]:
    """Read a tag from the end of its name, `at`. Returns the new `at`, `written` and `noted`."""
    copied, end = start, written
    while page[at] != _GT:
        if page[at] == _EOF:
            return at, written, noted
        if _ENDS_NAME[page[at]]:
            at += 1
            continue
        name_start = at
        name, at = _name_at(page, at, _ENDS_ATTRIBUTE_NAME)
        if at == name_start:  # a name may begin with `=`
            at = _name_at(page, at + 1, _ENDS_ATTRIBUTE_NAME)[1]
        name_end = at
        while _IS_WHITE[page[at]]:
            at += 1
        if page[at] != _EQUALS:
            continue
        at += 1
        while _IS_WHITE[page[at]]:
            at += 1
        quote = page[at]
        is_quoted = quote in (_QUOTE, _APOSTROPHE)
        first = at = at + is_quoted
        while is_quoted and page[at] != quote and page[at] != _EOF:
            at += 1
        while not is_quoted and not _ENDS_BARE_VALUE[page[at]]:
            at += 1

        kept = _kind_of(name, _ATTRIBUTES)
        if _stands_at(page, name_start, _DATA) or _stands_at(page, name_start, _ON):
            kept = _NOTHING
        if kept == _NOTHING_BUT_NOTED:
            noted = _note(page, name_start, name_end, first, at, values, noted)
        cut = _cut_at(page, first, at, kept, is_quoted)
        if cut < at:
            end, copied = _copy(page, copied, cut, outlines, end), at
            outlines[end] = _X
            end += kept != _FIRST_WORD
        at += is_quoted and page[at] != _EOF
    return at + 1, _copy(page, copied, at + 1, outlines, end), noted


@compiled_part
def _kind_of(name: np.uint64, table: Hashes) -> int:
    for row in range(len(table)):
        if table[row, 0] == name:
            return int(np.int64(table[row, 1]))
    return 0


@compiled_part
def _cut_at(page: Bytes, first: int, end: int, kept: int, is_quoted: bool) -> int:
    """Where the outline stops keeping a value. An irregular value is kept whole."""
    if kept == _ALL or first == end or _IS_WHITE[page[first]]:
        return end
    cut = first
    if kept == _FIRST_WORD:
        while cut < end and not _IS_WHITE[page[cut]]:
            cut += 1
        return cut
    if kept == _NOTHING and is_quoted:
        return first
    fragments = 0
    for at in range(first, end):
        byte = page[at]
        fragments += byte == _HASH
        is_escape = byte == _PERCENT and _IS_HEX[page[at + 1]] and _IS_HEX[page[at + 2]]
        if not (_IN_PLAIN_VALUE[byte] or is_escape or (byte == _HASH and fragments == 1)):
            return end
        if not is_quoted and (byte == _EQUALS or (byte == _SLASH and page[at + 1] == _GT)):
            return end
    if kept != _SCHEME:
        return first
    while _IS_LETTER[page[cut]]:
        cut += 1
    if page[cut] != _COLON and not (page[first] == page[first + 1] == _SLASH):
        return first + int(page[first] == _HASH)
    cut += int(page[cut] == _COLON)
    while page[cut] == _SLASH:
        cut += 1
    return cut


@compiled_part
def _name_at(page: Bytes, at: int, ends: NDArray[np.bool_]) -> tuple[np.uint64, int]:
    """The hash of the name in lower case, and its end."""
    key = HASH_START
    while not ends[page[at]]:
        key = hashed(key, _LOWER[page[at]])
        at += 1
    return key, at


@compiled_part
def _raw_text_end(page: Bytes, at: int, name: np.uint64, kind: int) -> int:
    if kind == _PLAINTEXT:
        return len(page) - 1
    escapes = 0  # in a script, `<!--` and then `<script>` keep the next `</script>` from ending it
    while page[at] != _EOF:
        if page[at] == _LT:
            is_end_tag = page[at + 1] == _SLASH
            found, name_end = _name_at(page, at + 1 + is_end_tag, _ENDS_WORD)
            if found == name and _ENDS_NAME[page[name_end]] and page[name_end] != _EOF:
                if is_end_tag and escapes < 2:
                    break
                escapes = 1 if is_end_tag else 2 * min(escapes, 1)
            elif kind == _SCRIPT and _stands_at(page, at, _COMMENT_START):
                escapes = max(escapes, 1)
        elif escapes and _stands_at(page, at, _COMMENT_END):
            escapes = 0
        at += 1
    return at


@compiled_part
def _comment_end(page: Bytes, start: int) -> int:
    """A doctype and whatever else begins with `<!`, `<?` or `</` end at the first `>`."""
    is_comment = _stands_at(page, start, _COMMENT_START)
    for at in range(start + 2, len(page) - 1):
        if page[at] == _GT and (
            not is_comment
            or _stands_at(page, at - 2, _COMMENT_END)
            or (at - 3 >= start + 4 and _stands_at(page, at - 3, _ODD_COMMENT_END))
        ):
            return at + 1
    return len(page) - 1


@compiled_part
def _stands_at(page: Bytes, at: int, text: Bytes) -> bool:
    matched = 0
    while matched < len(text) and page[at + matched] == text[matched]:
        matched += 1
    return matched == len(text)


@compiled_part
def _note(
    page: Bytes, name: int, name_end: int, value: int, value_end: int, values: Bytes, noted: int
) -> int:
    for at in range(name, name_end):
        values[noted + at - name] = _LOWER[page[at]]
    values[noted + name_end - name] = _EQUALS
    noted = _copy(page, value, value_end, values, noted + name_end - name + 1)
    values[noted] = _EOF
    return noted + 1


@compiled_part
def _copy(page: Bytes, start: int, end: int, target: Bytes, written: int) -> int:
    for at in range(start, end):
        target[written + at - start] = page[at]
    return written + end - start
