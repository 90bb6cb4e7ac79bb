"""Items are plain dicts: the records of the feed's log, as docs/feed-format.md describes them."""

from typing import Any

import msgspec
from itemadapter import ItemAdapter

from analysis.feed.records import RECORD_KINDS, Record

Item = dict[str, Any]

# A page's item also has this key, until the HTML pipeline has stored it.
WARC_RECORD = "warc_record"


def item_of(record: Record, warc_record: bytes = b"") -> Item:
    item: Item = msgspec.to_builtins(record)
    return item | {WARC_RECORD: warc_record} if warc_record else item


def record_of(item: Any) -> Record | None:
    """None for an item of the user's own."""
    fields = item if isinstance(item, dict) else ItemAdapter(item)
    kind = fields.get("record")
    if not (isinstance(kind, str) and kind in RECORD_KINDS):
        return None
    record: Record = msgspec.convert(fields, RECORD_KINDS[kind])
    return record
