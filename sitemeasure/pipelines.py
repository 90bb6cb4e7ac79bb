"""The two pipelines that write the feed. A page's HTML goes first, so its row can point to it."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from analysis.feed.writing import FeedWriter
from sitemeasure.items import WARC_RECORD, record_of

# Signals. The first brings a `writer`, and the second a `record`.
feed_opened = object()
record_written = object()


class FeedPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._signals = crawler.signals
        self._writer: FeedWriter | None = None
        crawler.signals.connect(self._open, feed_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        try:
            if self._writer:
                self.write(item, self._writer)
        except OSError:  # the writer keeps the error, and the crawl ends with it
            raise DropItem("The feed cannot be written", log_level="DEBUG") from None
        return item

    def write(self, item: Any, writer: FeedWriter) -> None:
        raise NotImplementedError

    def _open(self, writer: FeedWriter) -> None:
        self._writer = writer


class HtmlPipeline(FeedPipeline):
    """Saves each page's bytes and headers as a WARC record."""

    def write(self, item: Any, writer: FeedWriter) -> None:
        fields = item if isinstance(item, dict) else ItemAdapter(item)
        if warc_record := fields.pop(WARC_RECORD, None):
            fields["warc_offset"] = writer.add_warc_record(warc_record)
            fields["warc_length"] = len(warc_record)


class LinkPipeline(FeedPipeline):
    """Appends each record, such as a URL's outcome and hyperlinks, to the log."""

    def write(self, item: Any, writer: FeedWriter) -> None:
        if record := record_of(item):
            writer.add(record)
            self._signals.send_catch_log(record_written, record=record)
