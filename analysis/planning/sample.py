"""The pages of a sample, each with the reason for it in plain words."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from analysis.feed.reading import Feed
from analysis.feed.records import Outcome
from analysis.output import counted
from analysis.planning.checklist import HOME, document_format, form_in_words, template_in_words
from analysis.planning.coverage import NO_PAGE, Coverage
from analysis.planning.patterns import weights
from analysis.planning.patterns.site import Markup
from analysis.planning.patterns.tree import FORM
from analysis.planning.patterns.weights import Risk
from analysis.planning.result import ChecklistItem, Role, SelectedPage
from analysis.planning.sets import Floats, Ids
from analysis.types.templates import OTHER_PAGES

_PAGES_PER_RANDOM_PAGE = 10  # WCAG-EM, step 3.b in version 1.0, and 3.2 in 2.0
_FEATURES_TOLD = 2
_ELEMENTS_IN_WORDS = {
    "video": "a video",
    "audio": "an audio player",
    "iframe": "an embedded frame",
    "object": "an embedded object",
    "embed": "an embedded object",
    "canvas": "a canvas",
    "map": "an image map",
    "math": "a formula",
    "dialog": "a dialog",
    "details": "a folding section",
    "table": "a table",
    "figure": "a figure",
    "svg": "an inline drawing",
    "dl": "a definition list",
    "ol": "a numbered list",
    "blockquote": "a quotation",
    "pre": "preformatted text",
}
_UNTOLD_RISKS = {Risk.MISSING_PART, Risk.FIELD, Risk.LANDMARK, Risk.STYLED_LINK}  # on most pages
_RISKS_IN_WORDS = {weights.INVALID_HTML, *(risk.words for risk in set(Risk) - _UNTOLD_RISKS)}


def explained(
    site: Coverage, sample: Ids, included: int, checked: Ids, checklist: Sequence[ChecklistItem]
) -> list[SelectedPage]:
    """The sample's first pages, as many as `included` says, are those that the user asked for."""
    left = site.left_by(checked)
    selected: list[SelectedPage] = []
    told: set[str] = set()
    for page, others in zip(sample, _stood_for(site, left, sample), strict=True):
        members = site.covers.members(site.classes[page])
        added = members[left[members] > 0]
        left[added] = 0
        url = site.urls[page]
        patterns: tuple[str, ...] = ()
        if isinstance(site, Markup):
            labels = [each.item for each in checklist if each.url == url]
            patterns = site.ranked(added, site.weights)
            reason = "; ".join(_reasons(site, page, added, labels, told))
        elif others:
            more = ", ..." * (len(others) > 1)
            reason = f"contains {counted(len(others), 'page')}: {others[0]}{more}"
        else:
            reason = "adds no other page"
        role = Role.INCLUDED if len(selected) < included else Role.CHOSEN
        cost, adds = int(site.costs[page]), int(site.weights[added].sum())
        selected.append(
            SelectedPage(url, cost, role, adds, reason, others, patterns, _type(site, page))
        )
    return selected


def drawn_at_random(site: Coverage, taken: Ids, sample_size: int, seed: int) -> list[SelectedPage]:
    pages = np.flatnonzero(site.is_content) if isinstance(site, Markup) else range(len(site.urls))
    count = math.ceil(sample_size / _PAGES_PER_RANDOM_PAGE)
    reason = f"drawn at random with seed {seed}"
    return [
        SelectedPage(
            site.urls[page], int(site.costs[page]), Role.RANDOM, 0, reason, type=_type(site, page)
        )
        for page in np.random.default_rng(seed).permutation(np.setdiff1d(pages, taken))[:count]
    ]


def unread_page(url: str, feed: Feed | None) -> SelectedPage:
    row = feed.state.rows[feed.state.ids[url]] if feed and url in feed.state.ids else None
    is_document = bool(row and row.outcome is Outcome.FILE) or bool(document_format(url))
    reason = "a document" if is_document else "not fetched by the crawl, so its markup is unknown"
    return SelectedPage(url, 0, Role.INCLUDED, 0, reason, is_document=is_document)


def in_words(pattern: str) -> str | None:
    """What a person would call the pattern, if it is more than a detail of markup."""
    if pattern.startswith(FORM):
        return form_in_words(pattern)
    risk = pattern.partition(": ")[0]
    return risk if risk in _RISKS_IN_WORDS else _ELEMENTS_IN_WORDS.get(pattern)


def _type(site: Coverage, page: int) -> str | None:
    if isinstance(site, Markup) and site.is_content[page]:
        return str(site.type_names[site.types[page]])
    return None


def _reasons(
    site: Markup, page: int, added: Ids, labels: list[str], told: set[str]
) -> Iterator[str]:
    """`told` holds what the reasons of the pages before have named, and is added to."""
    has_template = _type(site, page) not in (None, OTHER_PAGES)
    if has_template and HOME not in labels and np.sum(site.types == site.types[page]) > 1:
        template = template_in_words(site, site.types[page])
        labels = list(dict.fromkeys([*labels, template])) if template not in told else labels
    told.update(labels)
    yield from labels

    features: dict[str, bool] = {}  # and whether no other page has it
    for pattern in added[np.argsort(-site.weights[added], kind="stable")]:
        if (feature := in_words(site.names[pattern])) and feature not in labels:
            features.setdefault(
                feature, site.spread[pattern] == 1 and feature not in _RISKS_IN_WORDS
            )
    unique = [feature for feature, is_unique in features.items() if is_unique][:_FEATURES_TOLD]
    new = [feature for feature in features if feature not in told][:_FEATURES_TOLD]
    told.update(unique or new)
    if unique:
        yield f"the only page with {' and '.join(unique)}"
    elif new:
        yield f"has {', and '.join(new)}"
    elif features and not labels:
        yield f"another case of {next(iter(features))}"
    elif not labels:
        most = site.weights[added].max(initial=0)
        difference = "structure" if most >= weights.IRREGULAR else "formatting"
        yield f"differs in its {difference} from the pages above" if most else "adds no new markup"


def _stood_for(site: Coverage, left: Floats, sample: Ids) -> list[tuple[str, ...]]:
    """By selected page: the others that it stands for, unless checked pages cover them."""
    is_open = site.covers.totals(np.arange(len(site.covers)), left) > 0
    places = np.where(is_open[site.classes], site.stand_ins(sample), NO_PAGE)
    places[sample] = NO_PAGE
    urls: list[list[str]] = [[] for _ in sample]
    for page in np.flatnonzero(places != NO_PAGE):
        urls[places[page]].append(site.urls[page])
    return list(map(tuple, urls))
