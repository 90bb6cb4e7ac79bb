"""The state of a crawl: its log, folded. The live crawl, resuming and analysis all use this."""

from array import array
from collections.abc import Iterable

from msgspec.structs import replace

from analysis.feed.records import (
    GuessRecord,
    LinkKind,
    Outcome,
    ProbeRecord,
    Record,
    SitemapRecord,
    UrlRecord,
    VerdictRecord,
)

NO_URL = -1


class CrawlState:
    """Every URL of the site that is known so far, numbered in order of discovery.

    The arrays grow, so copy one (`np.array`) rather than keep a view of it.
    """

    def __init__(self, starts: Iterable[str]) -> None:
        self.ids: dict[str, int] = {}
        # By URL id.
        self.urls: list[str] = []
        self.outcomes = bytearray()
        self.parent = array("i")  # the first URL that led to it, or NO_URL
        self.listed = bytearray()  # whether a sitemap lists it
        self.nofollow = bytearray()  # whether its parent links to it so
        self.rows: list[UrlRecord | None] = []  # without their links
        # By position in the log's URL records: `order[k]` has the hyperlinks to the site
        # `link_targets[link_bounds[k]:link_bounds[k + 1]]`, in source order, with repeats.
        self.order = array("i")
        self.link_bounds = array("q", [0])
        self.link_targets = array("i")

        self.redirects: dict[int, int] = {}  # those that stay on the site
        self.sitemaps: dict[str, SitemapRecord] = {}  # by URL, without their entries
        self.probes: list[ProbeRecord] = []
        self.guesses: list[tuple[int, GuessRecord]] = []  # each with `len(order)` at its time
        self.verdicts: list[VerdictRecord] = []
        self._settled = [0] * len(Outcome)
        self.starts = [self._id(url) for url in starts]

    def count(self, outcome: Outcome) -> int:
        if outcome is Outcome.WAITING:
            return len(self.urls) - sum(self._settled)
        return self._settled[outcome.code]

    @property
    def answers(self) -> int:
        """Its rows and its guesses."""
        return len(self.order) + len(self.guesses)

    @property
    def warc_bytes(self) -> int:
        """How much of the WARC file the log points to."""
        ends = ((row.warc_offset or 0) + (row.warc_length or 0) for row in self.rows if row)
        return max(ends, default=0)

    def outcome(self, url_id: int) -> Outcome:
        row = self.rows[url_id]
        return row.outcome if row else Outcome.WAITING

    def unrendered_pages(self) -> list[UrlRecord]:
        """The pages whose scripts may hide others. Feeds of format 1 know only of shells."""
        return [row for row in self.rows_with(Outcome.PAGE) if row.script_fault or row.script_shell]

    def targets_of(self, url_id: int) -> set[str]:
        """Where a page's hyperlinks to the site point. This searches the whole order."""
        turns = (turn for turn, each in enumerate(self.order) if each == url_id)
        return {url for turn in turns for url in self.targets_at(turn)}

    def targets_at(self, turn: int) -> list[str]:
        """Where one row's hyperlinks to the site point, in source order and with repeats."""
        ids = self.link_targets[self.link_bounds[turn] : self.link_bounds[turn + 1]]
        return [self.urls[url_id] for url_id in ids]

    def rows_with(self, *outcomes: Outcome) -> list[UrlRecord]:
        """The rows of the URLs that now have one of these outcomes, by URL id."""
        if not any(map(self.count, outcomes)):
            return []
        return [row for row in self.rows if row and row.outcome in outcomes]

    def add(self, record: Record) -> None:
        """Fold in the log's next record."""
        match record:
            case UrlRecord():
                self._add_url(record)
            case SitemapRecord():
                for url in record.entries:
                    self.listed[self._id(url)] = True
                self.sitemaps[record.url] = replace(record, entries=())
            case ProbeRecord():
                self.probes.append(record)
            case GuessRecord():
                self.guesses.append((len(self.order), record))
            case VerdictRecord():
                for url in record.urls:
                    self._reclassify(self._id(url), record)
                self.verdicts.append(record)

    def _add_url(self, record: UrlRecord) -> None:
        source = self._id(record.url)
        self._settle(source, replace(record, links=()))
        if record.outcome is Outcome.PAGE:
            self._add_links(source, record)
        elif (hop := record.redirect) and hop.target and hop.kind is LinkKind.SITE:
            self.redirects[source] = self._id(hop.target, source)
        self.order.append(source)
        self.link_bounds.append(len(self.link_targets))

    def _add_links(self, source: int, page: UrlRecord) -> None:
        known, first_new = self.ids.get, len(self.urls)
        self.link_targets.fromlist(
            [known(url) or self._id(url, source) for url in page.site_targets()]
        )
        if len(self.urls) > first_new:
            for url in [link.target for link in page.links if "nofollow" in link.rel]:
                if (url_id := known(url or "", NO_URL)) >= first_new:
                    self.nofollow[url_id] = True
        for url in page.references:
            self._id(url, source)

    def _reclassify(self, url_id: int, verdict: VerdictRecord) -> None:
        row = self.rows[url_id] or UrlRecord(self.urls[url_id], verdict.outcome)
        self._settle(url_id, replace(row, outcome=verdict.outcome, reason=verdict.pattern))

    def _settle(self, url_id: int, row: UrlRecord) -> None:
        if before := self.outcomes[url_id]:
            self._settled[before] -= 1
            self.redirects.pop(url_id, None)
        self.outcomes[url_id] = after = row.outcome.code
        self._settled[after] += row.outcome is not Outcome.WAITING
        self.rows[url_id] = row if after else None

    def _id(self, url: str, parent: int = NO_URL) -> int:
        url_id = self.ids.setdefault(url, len(self.urls))
        if url_id == len(self.urls):
            self.urls.append(url)
            self.outcomes.append(Outcome.WAITING.code)
            self.parent.append(parent)
            self.listed.append(False)
            self.nofollow.append(False)
            self.rows.append(None)
        return url_id
