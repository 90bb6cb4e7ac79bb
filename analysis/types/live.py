"""A page's template while the crawl runs, when there is no time to group all pages anew."""

from dataclasses import dataclass

from analysis.types.patterns import outline_of
from analysis.types.sketch import split_sketch

_MOST_KEYS = 40
_MOST_LACKING = 4


@dataclass
class _Key:
    family: object
    core: set[int]  # the features that all of its pages have


class TemplateKeys:
    """Numbers that are mostly equal for pages of one template, and never change once given.

    A page joins the key whose common features it lacks fewest of. It may lack a few within the
    key's own family of URLs, and none from another. Past `_MOST_KEYS` keys it joins in any case.
    """

    def __init__(self) -> None:
        self._keys: list[_Key] = []

    def key_of(self, url: str, sketch: bytes) -> int:
        family = outline_of(url).family
        features = set(memoryview(split_sketch(sketch)[1]).cast("H"))
        costs = [
            (len(key.core - features) + _MOST_LACKING * (key.family != family), -len(key.core), n)
            for n, key in enumerate(self._keys)
        ]
        cost, _, nearest = min(costs, default=(_MOST_LACKING + 1, 0, 0))
        if cost <= _MOST_LACKING:
            self._keys[nearest].core &= features
        elif len(self._keys) < _MOST_KEYS:
            nearest = len(self._keys)
            self._keys.append(_Key(family, features))
        return nearest
