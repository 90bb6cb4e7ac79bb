"""URLs that could go on without end. A family is only a suspicion: its pages decide."""

import calendar
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from urllib.parse import unquote_plus

from analysis.content.addresses import first_page
from analysis.web import urls

YEARS = range(1800, 2300)

_MONTHS = [name.lower() for name in calendar.month_name[1:]]
_MONTH = rf"(?<![a-z])(?:{'|'.join(_MONTHS)})(?![a-z])"
_DATE = re.compile(
    rf"cal|year|date|time|month|week|day|event|agenda|[?&]y=|\d{{4}}[-/]\d\d?\b|{_MONTH}", re.I
)
_ESCAPE = "%[0-9A-Fa-f]{2}"
_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-zA-Z]{0,64}\d)[a-zA-Z\d]{8,}"
_NUMBER = re.compile(rf"{_ESCAPE}|((?<=[=/])-\d+|\d+|{_MONTH})", re.IGNORECASE)
_TOKEN = re.compile(rf"{_ESCAPE}|({_ID})")
_TOKEN_PARAMETER = re.compile(rf"[?&;]([\w.-]+=)(?:{_ID})")
_QUERY_SEPARATOR = re.compile(r"[&;,+|]|%2C|%7C", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_OTHER_DIGITS = str.maketrans("0123456789", "7890123456")
_MANY_PARAMETERS = 3
_DEEP = 4


class Kind(Enum):
    COUNTING = "its numbers go on without end"
    COMBINING = "its filters combine into ever more URLs"
    MINTING = "it keeps making up new URLs"
    GROWING = "its path grows without end"


@dataclass(frozen=True)
class Family:
    kind: Kind
    pattern: str  # `{n}` is a number, `{id}` a token or a month, and `*` anything

    def may_cut(self, url: str) -> bool:
        """Of the URLs that fit the pattern, this spares those that the trap starts from."""
        if self.kind is Kind.COMBINING:  # its filters have shown what a list's own pages hold
            return "?" in (first_page(url) or "?")
        segments = urls.path_of(url).split("/")[1:-1]
        return self.kind is not Kind.GROWING or _is_deep(url) or len(set(segments)) < len(segments)


def pattern_regex(pattern: str) -> str:
    # No pattern of ours has a third star, and those of a URL could make matching slow.
    regex = re.escape(pattern).replace(r"\*", ".*", 2)
    return regex.replace(r"\{n\}", r"-?\d+").replace(r"\{id\}", r"[\w-]+")


def family_of(url: str, ancestors: list[str]) -> Family | None:
    """The family in which a page was reached from its like. `ancestors` are nearest first."""
    path, _, query = url.partition("?")
    same_path = query and any(other.startswith(f"{path}?") for other in ancestors)
    for name in _TOKEN_PARAMETER.findall(url) if query else ():
        if any(name in _TOKEN_PARAMETER.findall(other) for other in ancestors):
            return Family(Kind.MINTING, f"{urls.origin_of(url)}/*{name}{{id}}*")
    if same_path and len(_QUERY_SEPARATOR.split(query)) >= _MANY_PARAMETERS:
        return Family(Kind.COMBINING, f"{path}?*")
    if (numbered := number_shape(url)) != url:
        if (shape := _token_shape(url)) != url and shape in map(_token_shape, ancestors):
            return Family(Kind.MINTING, shape)
        if numbered in map(number_shape, ancestors):
            return Family(Kind.COUNTING, numbered)
    if same_path:
        return Family(Kind.COMBINING, f"{path}?*")
    if not ancestors:
        return None
    section = f"{urls.origin_of(url)}/{urls.path_of(url).split('/')[1]}/*"
    if is_below(url, ancestors[0]):
        return Family(Kind.GROWING, section) if _is_deep(url) else None
    return Family(Kind.COMBINING, section) if _gains_names(url, ancestors) else None


def _gains_names(url: str, ancestors: list[str]) -> bool:
    """Whether each of the last two clicks added to the path, as a filter does."""
    if len(ancestors) < 2 or not len(url) > len(ancestors[0]) > len(ancestors[1]):
        return False
    own, parents, grandparents = (set(url_words(each)) for each in (url, *ancestors[:2]))
    return own > parents > grandparents


def looks_like_a_date(url: str) -> bool:
    return bool(_DATE.search(urls.past_origin(url)))


@lru_cache(4096)
def number_shape(url: str) -> str:
    return _masked(url, _NUMBER, lambda number: "{id}" if number.isalpha() else "{n}")


def numbers_in(url: str) -> list[int]:
    """The name of a month counts as its number."""
    found = filter(None, _NUMBER.findall(urls.past_origin(url)))
    return [_MONTHS.index(each.lower()) if each.isalpha() else int(each[:30]) for each in found]


def with_number(url: str, place: int, number: int) -> str:
    """The URL with one of its numbers replaced, padded as before."""
    places = itertools.count()
    return _masked(
        url, _NUMBER, lambda old: f"{number:0{len(old)}}" if next(places) == place else old
    )


def with_made_up_id(url: str) -> str:
    """The URL with other digits in its last token."""
    start = len(urls.origin_of(url))
    *_, token = (found for found in _TOKEN.finditer(url, start) if found[1])
    return url[: token.start()] + token[0].translate(_OTHER_DIGITS) + url[token.end() :]


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def url_words(url: str) -> list[str]:
    return words_in(unquote_plus(urls.past_origin(url)))


def is_below(url: str, above: str) -> bool:
    return url.startswith(urls.directory_of(above)) and depth_of(url) > depth_of(above)


def depth_of(url: str) -> int:
    return urls.path_of(url).count("/")


def _is_deep(url: str) -> bool:
    return depth_of(url) > _DEEP


@lru_cache(4096)
def _token_shape(url: str) -> str:
    return _masked(url, _TOKEN, lambda _: "{id}")


def _masked(url: str, part: re.Pattern[str], mask: Callable[[str], str]) -> str:
    rest = part.sub(lambda found: mask(found[1]) if found[1] else found[0], urls.past_origin(url))
    return urls.origin_of(url) + rest
