"""How many of a site's pages have a defect, from the few that were checked.

Every page's markup is known, so a pattern that goes with the defect on the checked pages tells
which other pages have it. A *model* splits the pages by one pattern into *cells*: those without
it, and those with it, either together or by page type. In each cell all, some or none of the pages
have the defect. The estimate averages the models by their posterior probability:

    P(model | checks) ~ P(model) * product over its cells of P(the cell's checks)

docs/audit.md gives the priors. Where only some pages of a cell have the defect, their rate comes
from the random pages alone, since the others were chosen for their unusual markup.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.planning.patterns.site import Markup
from analysis.planning.sets import Flags, Floats, Ids

_DRAWS = 2_000
# Prior shares of the models, by their pattern.
_SAME_ELEMENT, _SAME_ELEMENT_BY_TYPE, _BY_TYPE_ALONE, _ANY_OTHER = 0.5, 0.15, 0.15, 0.2
# Priors of a cell: that all, some or none of its pages have the defect, and Beta(a, b) for "some".
_WITH = (0.6, 0.4, 0.0, 1.0, 1.0)
_WITHOUT = (0.0, 0.2, 0.8, 0.5, 8.0)
_OF_A_TYPE = (0.3, 0.25, 0.45, 0.7, 1.0)


@dataclass(frozen=True)
class _Models:
    """Arrays by model and cell."""

    log_prior: Floats  # by model
    cell_priors: Floats  # and the five numbers above
    holds: NDArray[np.bool_]  # and checked page
    unchecked: Floats  # pages that were fetched
    unfetched: Floats  # as estimated


class Sizer:
    def __init__(self, site: Markup, checked: Ids, is_random: Flags, unfetched: Floats) -> None:
        """`checked` are content pages. By page, `unfetched` is how many it stands for."""
        self._site, self._checked, self._is_random = site, checked, is_random
        self._unchecked = unchecked = site.is_content.astype(float)
        unchecked[checked] = 0
        self._unfetched = unfetched
        self._unfetched_with = site.covers.spread(site.classes, unfetched, len(site.names))
        self._shows = np.zeros((len(site.names), len(checked)), bool)
        for place, page in enumerate(checked):
            self._shows[site.covers.members(site.classes[page]), place] = True
        self._unchecked_with = site.covers.spread(site.classes, unchecked, len(site.names))

    def draw(self, has_defect: Flags, element: str) -> Ids:
        """Draws from the posterior of how many unchecked pages have the defect.

        `has_defect` is by checked page, and `element` is the failing one, as in `img.logo in a`.
        """
        rng = np.random.default_rng(0)
        patterns = np.flatnonzero(self._shows[:, has_defect].any(axis=1))
        names = (self._site.names[pattern] for pattern in patterns)
        spellings = element, " > ".join(reversed(element.split(" in ")))
        is_same = np.array([name.rpartition(": ")[2] in spellings for name in names], bool)
        everywhere = np.ones(len(self._site.urls), bool)
        groups = [self._pooled(patterns, is_same), self._by_type(everywhere, _BY_TYPE_ALONE)]
        for pattern in patterns[is_same]:
            prior = _SAME_ELEMENT_BY_TYPE / is_same.sum()
            groups.append(self._by_type(self._site.pages_with(pattern), prior))

        fits = [self._fit(models, has_defect) for models in groups]
        evidence = [
            models.log_prior + np.logaddexp.reduce(cases, axis=-1).sum(axis=1)
            for models, (cases, _, _) in zip(groups, fits, strict=True)
        ]
        odds = np.exp(np.concatenate(evidence) - np.concatenate(evidence).max())
        draws = rng.multinomial(_DRAWS, odds / odds.sum())
        by_group = np.split(draws, np.cumsum(list(map(len, evidence)))[:-1])
        totals = []
        for models, (cases, a, b), counts in zip(groups, fits, by_group, strict=True):
            drawn = np.repeat(np.arange(len(counts)), counts)
            case = np.argmax(cases[drawn] + rng.gumbel(size=cases[drawn].shape), axis=-1)
            rates = np.choose(case, [1, rng.beta(a[drawn], b[drawn]), 0])
            pages = models.unchecked[drawn] + self._vary(models.unfetched[drawn], rng)
            totals.append(rng.binomial(pages.round().astype(int), rates).sum(axis=1))
        return np.concatenate(totals)

    def _vary(self, unfetched: Floats, rng: np.random.Generator) -> Floats:
        """A cell's share of the unfetched pages is known only from a sample of them."""
        if not (total := self._unfetched.sum()):
            return unfetched
        sample_size = total**2 / (self._unfetched**2).sum()  # Kish's effective size
        shares = rng.gamma(unfetched / total * sample_size + 0.5 / unfetched.shape[1])
        return np.asarray(total * shares / shares.sum(axis=1, keepdims=True))

    def _pooled(self, patterns: Ids, is_same: Flags) -> _Models:
        shows = self._shows[patterns]
        priors = np.where(
            is_same, _SAME_ELEMENT / max(is_same.sum(), 1), _ANY_OTHER / max(len(patterns), 1)
        )
        return _Models(
            np.log(priors),
            np.tile([_WITH, _WITHOUT], (len(patterns), 1, 1)),
            np.stack([shows, ~shows], axis=1),
            _with_the_rest(self._unchecked_with[patterns], self._unchecked.sum()),
            _with_the_rest(self._unfetched_with[patterns], self._unfetched.sum()),
        )

    def _by_type(self, has_pattern: Flags, prior: float) -> _Models:
        count = len(self._site.type_names)
        cells = np.where(has_pattern & self._site.is_content, self._site.types, count)
        return _Models(
            np.log([prior]),
            np.array([[_OF_A_TYPE] * count + [_WITHOUT]]),
            np.equal.outer(np.arange(count + 1), cells[self._checked])[None],
            np.bincount(cells, self._unchecked, count + 1).astype(float)[None],
            np.bincount(cells, self._unfetched, count + 1).astype(float)[None],
        )

    def _fit(self, models: _Models, has_defect: Flags) -> tuple[Floats, Floats, Floats]:
        """By model and cell: log P(case, checks) for all, some and none; and a and b updated."""
        all_, some, none, a, b = np.moveaxis(models.cell_priors, -1, 0)
        random_yes, random_no, chosen_yes, chosen_no = (
            (models.holds & drawn & result).sum(axis=-1)
            for drawn in (self._is_random, ~self._is_random)
            for result in (has_defect, ~has_defect)
        )
        of_some = _log_beta(a + random_yes, b + random_no) + _log_beta(
            a + chosen_yes, b + chosen_no
        )
        with np.errstate(divide="ignore"):
            cases = [
                np.log(all_ * (random_no + chosen_no == 0)),
                np.log(some) + of_some - 2 * _log_beta(a, b),
                np.log(none * (random_yes + chosen_yes == 0)),
            ]
        return np.stack(cases, axis=-1), a + random_yes, b + random_no


def _log_beta(a: Floats, b: Floats) -> Floats:
    log_gamma = np.vectorize(math.lgamma, otypes=[float])
    return np.asarray(log_gamma(a) + log_gamma(b) - log_gamma(a + b))


def _with_the_rest(parts: Floats, total: float) -> Floats:
    return np.column_stack([parts, np.maximum(total - parts, 0)])
