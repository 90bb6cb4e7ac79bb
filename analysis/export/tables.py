"""The three tables of a feed, in Arrow batches. docs/export.md describes their columns."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from analysis.content.pages import find_content
from analysis.content.variants import Reason
from analysis.feed.faults import pages_with_links
from analysis.feed.graph import Ids, Traits
from analysis.feed.reading import Feed
from analysis.feed.records import Link, LinkKind, Outcome, UrlRecord
from analysis.feed.state import NO_URL
from analysis.size.verdict import feed_size
from analysis.types.counting import content_templates, count_types
from analysis.types.templates import NO_TYPE

if TYPE_CHECKING:
    from pandas import DataFrame

TABLES = ("pages", "urls", "links")
_BATCH_ROWS = 50_000
_OUTCOMES = pa.array(list(map(str, Outcome)))
_VARIANTS = pa.array([reason.name.lower() if reason else None for reason in Reason])
_TEXT, _NUMBER, _FLAG = pa.string(), pa.int64(), pa.bool_()
_UNFETCHED = UrlRecord("", Outcome.LEFT_OUT)


class Tables:
    """Each table comes as one batch or more, so that an empty one still has its columns."""

    def __init__(self, feed: Feed) -> None:
        self._feed, self._state = feed, feed.state
        self._urls = pa.array(feed.state.urls, pa.large_string())

    @cached_property
    def traits(self) -> Traits:
        return Traits.of(self._state)

    @cached_property
    def _types(self) -> pa.Array:
        """By URL id: the name of its type, if it has one."""
        found = count_types(self._state, feed_size(self._feed))
        return _named(found.type_of, [each.name for each in found.types])

    @cached_property
    def _page_types(self) -> pa.Array:
        """The same for the pages alone, which takes no estimate of the site's size."""
        found, type_of = content_templates(self._state), np.full(len(self._urls), NO_TYPE)
        type_of[find_content(self._state).is_content] = found.template_of
        return _named(type_of, [each.name for each in found.templates])

    def batches(self, table: str) -> Iterator[pa.RecordBatch]:
        if table == "links":
            return self._links()
        is_page = self.traits.graph.is_page
        ids = np.flatnonzero(is_page | (table == "urls")).astype(np.int32)
        parts = np.array_split(ids, len(ids) // _BATCH_ROWS + 1)
        return map(self._page_rows if table == "pages" else self._url_rows, parts)

    def _page_rows(self, ids: Ids) -> pa.RecordBatch:
        rows, traits, content = self._rows(ids), self.traits, find_content(self._state)
        unknown = np.full(len(ids), not self._feed.complete)
        return self._batch(
            url=self._url_column(ids),
            **_fields(rows, title=_TEXT, language=_TEXT, canonical=_TEXT, noindex=_FLAG),
            **_fields(rows, size=_NUMBER, content_hash=_TEXT),
            duplicate_of=self._url_column(traits.original[ids]),
            depth=pa.array(traits.depth[ids], mask=traits.depth[ids] < 0),
            links_in=traits.links_in[ids],
            links_out=traits.links_out[ids],
            in_sitemap=np.array(self._state.listed, bool)[ids],
            orphan=pa.array(traits.is_orphan[ids], mask=unknown),
            variant=_VARIANTS.take(content.reason[ids]),
            variant_of=self._url_column(content.variant_of[ids]),
            type=self._page_types.take(ids),
        )

    def _url_rows(self, ids: Ids) -> pa.RecordBatch:
        rows = self._rows(ids)
        return self._batch(
            url=self._url_column(ids),
            outcome=_OUTCOMES.take(self.traits.graph.outcomes[ids]),
            **_fields(rows, reason=_TEXT, status=_NUMBER, content_type=_TEXT),
            redirects_to=pa.array([row.redirect and row.redirect.target for row in rows], _TEXT),
            found_on=self._url_column(np.array(self._state.parent, np.int32)[ids]),
            in_sitemap=np.array(self._state.listed, bool)[ids],
            type=self._types.take(ids),
        )

    def _links(self) -> Iterator[pa.RecordBatch]:
        state = self._state
        sources: list[int] = []
        links: list[Link] = []
        for page in pages_with_links(self._feed):
            sources += [state.ids[page.url]] * len(page.links)
            links += page.links
            if len(links) >= _BATCH_ROWS:
                yield self._link_rows(sources, links)
                sources, links = [], []
        yield self._link_rows(sources, links)

    def _link_rows(self, sources: list[int], links: list[Link]) -> pa.RecordBatch:
        graph, id_of, site = self.traits.graph, self._state.ids, LinkKind.SITE
        targets = [id_of[link.target or ""] if link.kind is site else NO_URL for link in links]
        ids = np.array(targets, np.int32)
        elsewhere, final = ids == NO_URL, graph.final[ids]
        return self._batch(
            source=self._url_column(np.array(sources, np.int32)),
            **_fields(links, href=_TEXT, target=_TEXT, kind=_TEXT),
            leads_to=self._url_column(np.where(elsewhere, NO_URL, final)),
            outcome=_OUTCOMES.take(pa.array(graph.outcomes[final], mask=elsewhere)),
            internal=graph.is_page[final] & ~elsewhere,
            **_fields(links, tag=_TEXT, rel=_TEXT, text=_TEXT),
        )

    def _rows(self, ids: Ids) -> list[UrlRecord]:
        return [self._state.rows[url_id] or _UNFETCHED for url_id in ids.tolist()]

    def _url_column(self, ids: Ids) -> pa.Array:
        return self._urls.take(pa.array(ids, mask=ids == NO_URL)).cast(_TEXT)

    def _batch(self, **columns: Any) -> pa.RecordBatch:
        rows = len(next(iter(columns.values())))
        return pa.record_batch({"site": pa.repeat(self._feed.site, rows), **columns})


def _named(type_of: NDArray[np.integer], names: list[str]) -> pa.Array:
    return pa.array(names, _TEXT).take(pa.array(type_of, mask=type_of == NO_TYPE))


def _fields(structs: list[Any], **types: pa.DataType) -> dict[str, pa.Array]:
    return {
        name: pa.array(list(map(attrgetter(name), structs)), kind) for name, kind in types.items()
    }


def data_frame(feed: Feed, table: str) -> "DataFrame":
    import pandas as pd

    batches = (batch.drop_columns("site") for batch in Tables(feed).batches(table))
    # Left to pandas, a column with gaps would turn from whole numbers into floats.
    nullable = {_NUMBER: pd.Int64Dtype(), pa.int32(): pd.Int32Dtype(), _FLAG: pd.BooleanDtype()}
    if table != "links":
        return pa.Table.from_batches(batches).to_pandas(types_mapper=nullable.get)
    # Links repeat a few texts millions of times. As shared objects, those take 8 bytes a cell.
    texts: dict[str, str] = {}
    parts: dict[str, list[NDArray[Any]]] = defaultdict(list)
    for batch in batches:
        for name, column in zip(batch.column_names, batch.columns, strict=True):
            parts[name].append(_shared(column, texts) if column.type == _TEXT else np.array(column))
    columns = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    return pd.DataFrame(
        {
            name: pd.Series(cells, dtype=object if cells.dtype == object else "boolean", copy=False)
            for name, cells in columns.items()
        },
        copy=False,
    )


def _shared(column: pa.Array, texts: dict[str, str]) -> NDArray[np.object_]:
    encoded = column.dictionary_encode()
    distinct = encoded.dictionary.to_numpy(zero_copy_only=False)
    values = np.array([*map(texts.setdefault, distinct, distinct), np.nan], object)
    return values.take(np.array(encoded.indices.fill_null(len(distinct))))
