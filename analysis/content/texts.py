"""The main text of a page: its sketch, less the pieces that the site's template repeats."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.web.text import TextSketch

_TEMPLATE_SAMPLE = 200
_FEWEST_FOR_A_TEMPLATE = 3


@dataclass(frozen=True)
class MainText:
    prose: dict[int, int]  # the words of each piece
    labels: frozenset[int]

    @property
    def words(self) -> int:
        return sum(self.prose.values())

    def words_shared(self, other: "MainText") -> int:
        return sum(words for piece, words in self.prose.items() if piece in other.prose)


class MainTexts:
    """The main texts of a crawl's pages, as far as it has come."""

    def __init__(self, state: CrawlState) -> None:
        self._state = state

    def of(self, url_id: int) -> MainText:
        sketch, template = self.sketch(url_id), self.template
        pieces = zip(sketch.prose, sketch.words, strict=True)
        prose = {piece: words for piece, words in pieces if piece not in template}
        return MainText(prose, frozenset(sketch.labels) - template)

    def pieces(self, url_id: int) -> set[int]:
        """All of its prose and labels, with the template's."""
        sketch = self.sketch(url_id)
        return {*sketch.prose, *sketch.labels}

    def prose_digest(self, url_id: int) -> int | None:
        """A hash of the prose with its order and repeats, or None without prose."""
        prose = tuple(filterfalse(self.template.__contains__, self.sketch(url_id).prose))
        return hash(prose) if prose else None

    def words(self, url_id: int) -> int:
        """Roughly: a piece that repeats counts once, and link text not at all."""
        return self.of(url_id).words

    def sketch(self, url_id: int) -> TextSketch:
        row = self._state.rows[url_id]
        return TextSketch.unpack(row.text_sketch if row else b"")

    @cached_property
    def template(self) -> frozenset[int]:
        """The pieces that more than half of the site's titles go with.

        No lower share is safe. Of two pieces that tell pages apart, such as "red" and "blue", at
        most one passes this one. Titles vote, not pages, or a page's copies would outvote the rest.
        """
        page = Outcome.PAGE
        rows = [(id_, row) for id_, row in enumerate(self._state.rows) if row]
        pages = [(id_, row) for id_, row in rows if row.outcome is page]
        voters = list({row.title: id_ for id_, row in pages}.values())
        if len(voters) < _FEWEST_FOR_A_TEMPLATE:
            voters = list({row.text_sketch: id_ for id_, row in pages}.values())
        if len(voters) < _FEWEST_FOR_A_TEMPLATE:
            return frozenset()
        sample = voters[:: 1 + len(voters) // _TEMPLATE_SAMPLE]
        votes: Counter[int] = Counter()
        for page_id in sample:
            votes.update(self.pieces(page_id))
        return frozenset(piece for piece, count in votes.items() if 2 * count > len(sample))
