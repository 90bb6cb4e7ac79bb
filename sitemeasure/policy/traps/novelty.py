"""Whether a page of a family holds anything that the earlier ones did not."""

import calendar
import re
from dataclasses import dataclass

from turbohtml import Document

from analysis.web import markup
from sitemeasure.policy.traps.families import (
    YEARS,
    Family,
    Kind,
    looks_like_a_date,
    number_shape,
    pattern_regex,
    url_words,
    words_in,
)
from sitemeasure.visits import Visit

_NOISE_MARGIN = 2
_FIGURES_IN_A_PIECE = 4
_FIGURE = re.compile(r"\b\d+(?:[.,]\d+)?\b")
_CLOCK = 60  # days, weeks, hours and minutes lie below this
_NAMES = (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
_DATE_WORDS = {name.lower() for names in _NAMES for name in names}


@dataclass(frozen=True)
class Contents:
    url: str
    text: list[str]
    media: set[str]
    targets: list[str]

    @classmethod
    def of(cls, url: str, document: Document, targets: list[str]) -> "Contents":
        media = markup.media_addresses(document)
        return cls(url, markup.visible_text(document), media, targets)

    @classmethod
    def of_visit(cls, page: Visit) -> "Contents":
        return cls.of(page.row.url, page.document(), page.row.site_targets())


class Novelty:
    """Remembers the pieces of text, the figures, the media and the links that a family showed."""

    def __init__(self, family: Family, blanks: list[Contents]) -> None:
        """`blanks` are pages known to be empty: what varies among them is not content."""
        self._family = family
        self._fits = re.compile(pattern_regex(family.pattern)).fullmatch
        changing_urls = _changing([set(page.targets) for page in blanks])
        self._companions = {shape for url in changing_urls if (shape := number_shape(url)) != url}
        self._seen: set[int] = set()
        self._is_listing = False
        self.echoed = set(_DATE_WORDS)  # words that even empty pages vary: dates, and those of URLs
        # How many new pieces even an empty page brings, such as a random quotation.
        self.noise = min(self._count_new(blanks)[-3:], default=0)
        # Words that vary among the blanks, such as months in another language, are no content.
        self.echoed |= _changing([set(words_in(" ".join(page.text))) for page in blanks])
        self._count_new(blanks)

    def concerns(self, url: str) -> bool:
        """Whether the URL is the family's, or comes with it, as days come with months."""
        return bool(self._fits(url)) or number_shape(url) in self._companions

    def are_novel(self, pages: list[Contents]) -> list[bool]:
        return [new > _NOISE_MARGIN * self.noise for new in self._count_new(pages)]

    def _count_new(self, pages: list[Contents]) -> list[int]:
        linked = {url for page in pages for url in [page.url, *page.targets]}
        words_of = {url: url_words(url) for url in linked if self.concerns(url)}
        self.echoed.update(*words_of.values())
        if self._family.kind is not Kind.COUNTING:
            # A filter's pages list other pages. Their numbers are result counts, and not data.
            self._is_listing |= bool(
                _changing([{*page.targets} - words_of.keys() for page in pages])
            )
        counts = []
        for page in pages:
            pieces = set(map(hash, self._pieces(page, words_of)))
            counts.append(len(pieces - self._seen))
            self._seen |= pieces
        return counts

    def _pieces(self, page: Contents, own_urls: dict[str, list[str]]) -> set[str]:
        echoed = self.echoed
        pieces = {
            " ".join(word for word in words_in(text) if word.isalpha() and word not in echoed)
            for text in page.text
        }
        for url in page.targets:
            if url in own_urls:
                if self._family.kind is Kind.GROWING:  # a folder's listing holds only names
                    pieces.update(word for word in own_urls[url] if word.isalpha())
            elif self._family.kind is Kind.COUNTING:  # links that repeat its number are companions
                pieces.add(url)
            else:
                pieces.add("/".join(word for word in url_words(url) if word not in echoed))
        return pieces.union(page.media, () if self._is_listing else _figures(page))


def _figures(page: Contents) -> list[str]:
    """Runs of the page's numbers, less dates and those that its URLs hold."""
    in_urls = {word.lstrip("0") for url in {page.url, *page.targets} for word in url_words(url)}
    is_calendar = looks_like_a_date(page.url)

    def is_data(figure: str) -> bool:
        if not figure.isdecimal() or len(figure) > len("2000"):
            return figure not in in_urls
        is_date = int(figure) in YEARS or (is_calendar and int(figure) < _CLOCK)
        return not is_date and figure.lstrip("0") not in in_urls

    figures = list(filter(is_data, _FIGURE.findall(" ".join(page.text))))
    starts = range(0, len(figures), _FIGURES_IN_A_PIECE)
    return [" ".join(figures[start : start + _FIGURES_IN_A_PIECE]) for start in starts]


def _changing(pages: list[set[str]]) -> set[str]:
    return set.union(*pages) - set.intersection(*pages) if pages else set()
