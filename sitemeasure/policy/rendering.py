"""Which pages the browser renders: a few of each kind, and more only where scripts add to them."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from scrapy.crawler import Crawler

from analysis.feed.reading import Feed
from analysis.feed.records import NOT_RUN, Added, LinkKind, Outcome, Sign, UrlRecord
from analysis.feed.state import CrawlState
from analysis.types.live import TemplateKeys
from analysis.web.reading import Reading
from analysis.web.rendered import RenderedPage
from analysis.web.scripts import has_empty_mount, scripts_of
from analysis.web.site import Site
from sitemeasure.browser.chromium import SETTING, NoBrowser, find_chromium
from sitemeasure.browser.network import NO_ANSWER
from sitemeasure.browser.tab import LIST_TOO_LONG, Shown
from sitemeasure.fetching import Fetcher, FetchError, answer_of
from sitemeasure.options import CrawlOptions
from sitemeasure.visits import Visit

HANDLER = "browser"
_BUILT_NOTHING = "its scripts left it empty"

# Renders that add nothing stay below this share of the pages, or within this number.
_IDLE_SHARE, _IDLE_RENDERS = 0.02, 10
_TRIALS = 2  # misses in a row that end a kind's rendering, and one more for each gain
_STREAK = 4
# Scripts have added text if they make the prose so much longer.
_NEW_TEXT_SHARE, _FEWEST_NEW_LETTERS = 0.25, 10
_LETTER = re.compile(r"\w")


def why_not_run(options: CrawlOptions, crawler: Crawler) -> str | None:
    """Why this crawl can run no script, with the remedy. With `always` that is an error."""
    if options.render == "never":
        return "Crawl again without --render never."
    try:
        find_chromium(crawler.settings[SETTING])
    except NoBrowser as missing:
        if options.render == "always":
            raise
        return str(missing)
    return None


def has_more_to_render(feed: Feed, options: CrawlOptions, crawler: Crawler) -> bool:
    """Whether this run can mend what an earlier one left unrendered."""
    rows = feed.state.rows_with(Outcome.PAGE) if options.render == "always" else []
    is_due = _pages_to_mend(feed.state) or any(row.scripts and not row.is_rendered for row in rows)
    return bool(is_due) and not why_not_run(options, crawler)


def _pages_to_mend(state: CrawlState) -> list[UrlRecord]:
    """Those whose scripts an earlier run should have run, and this one may."""
    pages = state.unrendered_pages()
    return [row for row in pages if not row.scripts_added or NO_ANSWER in (row.script_fault or "")]


@dataclass
class _Kind:
    """Pages of one template with the same scripts."""

    gains: int = 0
    misses: int = 0  # since the last gain
    streak: int = 0  # gains since the last miss
    is_app: bool = False  # its pages are shells that scripts fill
    trial: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def pays(self) -> bool:
        """Whether its pages are rendered without waiting for each other."""
        return self.is_app or self.streak >= _STREAK

    def learn(self, *, is_gain: bool) -> None:
        self.gains += is_gain
        self.misses, self.streak = (0, self.streak + 1) if is_gain else (self.misses + 1, 0)

    @property
    def trials_left(self) -> int:
        return _TRIALS + self.gains - self.misses


class Rendering:
    def __init__(
        self, site: Site, options: CrawlOptions, crawler: Crawler, fetcher: Fetcher
    ) -> None:
        self._site, self._fetcher, self._is_always = site, fetcher, options.render == "always"
        self._remedy = why_not_run(options, crawler)

    def begin_pass(self, state: CrawlState) -> list[int]:
        """Start to learn anew. Returns the pages to fetch again."""
        self._state = state
        self._templates = TemplateKeys()
        self._kinds: defaultdict[Hashable, _Kind] = defaultdict(_Kind)
        self._scripts_run: set[int] = set()
        self._targets: set[str] = set()  # of the links that scripts have made
        self._pieces: set[int] = set()  # hashes of the text that they have written
        self._idle_renders = 0
        self._again: set[str] = set()  # the pages that this pass fetches a second time
        return self._ask_again([] if self._remedy else _pages_to_mend(state))

    async def complete(self, visit: Visit) -> Visit:
        """The visit of a URL that the crawl counts, rendered if that promises to pay."""
        row = visit.row
        if not (visit.is_page and (row.scripts or "#" in row.url)):
            return visit
        if self._remedy:
            return self._unrendered(visit)
        kind = self._kinds[self._key(row)]
        if not (self._is_always or kind.pays or "#" in row.url or row.url in self._again):
            async with kind.trial:  # the others wait to see what comes of it
                if not kind.pays:
                    if self._is_worth_a_trial(row, kind):
                        return await self._render(visit, kind)
                    row.script_shell = False  # like the others of its kind, it is merely short
                    return visit
        return await self._render(visit, kind)

    def drop_known_links(self, row: UrlRecord) -> None:
        """A page's second row holds only the links that its first lacks."""
        if row.url not in self._again:
            return
        url_id = self._state.ids[row.url]
        row.links = tuple(link for link in row.links if link.by_script)
        if (earlier := self._state.rows[url_id]) and earlier.dom_length:
            known, site = self._state.targets_of(url_id), LinkKind.SITE
            row.links = tuple(k for k in row.links if k.kind is site and k.target not in known)

    async def complete_probe(self, visit: Visit, *, even_if_filled: bool = False) -> Visit:
        """A probe is rendered if the served page alone would say nothing."""
        row = visit.row
        is_due = row.script_shell or "#" in row.url or (even_if_filled and row.scripts)
        if self._remedy or not (visit.is_page and is_due):
            return visit
        self._idle_renders += not row.script_shell
        return await self._render(visit, None)

    def release(self) -> list[int]:
        """With the frontier empty: pages that were spared, and are now worth a second visit."""
        if self._remedy:
            return []
        rows = self._state.rows_with(Outcome.PAGE)
        rows = [row for row in rows if row.scripts and row.url not in self._again]
        rows = [row for row in rows if not (row.is_rendered or row.script_fault)]
        if self._is_always:
            return self._ask_again(rows)
        spared = defaultdict(list)
        for row in rows:
            if not row.scripts_added:
                spared[self._key(row)].append(row)
        chosen: list[UrlRecord] = []
        room = self._most_idle_renders() - self._idle_renders
        for key, rows in sorted(spared.items(), key=lambda each: self._urgency(each[1])):
            kind = self._kinds[key]
            if kind.is_app:
                chosen += rows
            elif kind.gains:
                chosen += rows[: max(kind.trials_left, 0)]
            elif not kind.misses and room > 0:
                chosen.append(rows[0])
                room -= 1
        return self._ask_again(chosen)

    def _ask_again(self, pages: list[UrlRecord]) -> list[int]:
        self._again.update(page.url for page in pages)
        return [self._state.ids[page.url] for page in pages]

    def _is_worth_a_trial(self, row: UrlRecord, kind: _Kind) -> bool:
        if kind.trials_left <= 0:
            return False
        if kind.gains or row.script_sign in {Sign.SHELL, Sign.GROWING_LIST}:
            return True
        # Half of the allowance is kept for scripts that have not been run yet.
        share = 1 if scripts_of(row) - self._scripts_run else 0.5
        return self._idle_renders < share * self._most_idle_renders()

    def _most_idle_renders(self) -> int:
        return max(_IDLE_RENDERS, int(_IDLE_SHARE * (self._state.count(Outcome.PAGE) - 1)))

    def _key(self, row: UrlRecord) -> Hashable:
        template = self._templates.key_of(row.url, row.markup_sketch)
        # Pages with a sign are always tried, so their kinds must be few.
        is_tried = row.script_sign in {Sign.SHELL, Sign.GROWING_LIST}
        return template, row.script_sign, None if is_tried else row.scripts

    def _urgency(self, rows: list[UrlRecord]) -> tuple[bool, bool, int]:
        return scripts_of(rows[0]) <= self._scripts_run, not rows[0].script_sign, -len(rows)

    async def _render(self, visit: Visit, kind: _Kind | None) -> Visit:
        """`kind` learns from it, and is None for a probe."""
        assert visit.response
        row, answer = visit.row, answer_of(visit.response)
        is_trial = bool(kind and not kind.gains)
        self._idle_renders += is_trial  # until it proves otherwise
        self._scripts_run |= scripts_of(row)
        try:
            response = await self._fetcher.get(
                row.url,
                download_handler=HANDLER,
                download_slot=HANDLER,
                visited_url=row.url,
                served=answer,
                is_page_part=True,
                dont_cache=True,
                dont_retry=True,
            )
        except NoBrowser as failure:
            if self._is_always:
                raise
            self._remedy = str(failure)
            return self._unrendered(visit)
        except FetchError as error:
            if kind and not row.script_sign:
                kind.learn(is_gain=False)
            if self._is_always or row.script_sign or (kind and kind.gains):
                row.script_fault = str(error)
            return visit

        # A middleware may have changed the body, as ours does to remove secrets.
        shown: Shown = replace(response.meta.pop("shown"), html=response.body)
        page = RenderedPage(Reading(row, visit.warc_record), answer, shown, self._site)
        if row.script_shell and (redirect := page.redirect()):
            return Visit(redirect)
        added, is_gain = self._judge(row, page, is_probe=not kind)
        reading = page.reading(Added.TEXT if self._is_always else added)
        reading.row.script_fault = _fault(row, page, shown, is_gain=is_gain)
        if kind and (is_gain or not reading.row.script_fault):  # a fault proves nothing
            self._idle_renders -= is_trial and is_gain
            kind.learn(is_gain=is_gain)
            kind.is_app |= row.script_shell and is_gain
        if not reading.row.is_rendered:
            return Visit(reading.row, reading.warc_record, visit.response)
        return Visit(reading.row, reading.warc_record, response.replace(url=row.url))

    def _judge(self, row: UrlRecord, page: RenderedPage, *, is_probe: bool) -> tuple[Added, bool]:
        """What the scripts added, and whether any of it is news."""
        links = (link for link in page.script_links if link.kind is LinkKind.SITE)
        targets = {link.target for link in links if link.target}
        served, rendered = page.prose()
        if row.script_shell or "#" in row.url:
            return Added.TEXT, bool(targets) or served != rendered
        written = set(rendered) - set(served)
        fresh_targets = targets - self._targets
        if not is_probe:  # a banner or a menu is the same on each page, and is learnt once
            repeated = {piece for piece in written if hash(piece) in self._pieces}
            rendered = [piece for piece in rendered if piece not in repeated]
            self._pieces.update(map(hash, written))
            self._targets |= targets
        before, after = (len(_LETTER.findall("".join(prose))) for prose in (served, rendered))
        if after - before >= (
            1 if is_probe else max(_FEWEST_NEW_LETTERS, _NEW_TEXT_SHARE * before)
        ):
            return Added.TEXT, True
        if row.script_sign is Sign.GROWING_LIST and fresh_targets:
            return Added.TEXT, True
        unknown = {url for url in targets if url not in self._state.ids}
        return Added.LINKS if unknown else Added.NOTHING, bool(unknown & fresh_targets)

    def _unrendered(self, visit: Visit) -> Visit:
        row = visit.row
        if "#" in row.url:
            return Visit(FetchError("a hash route needs a browser").row(row.url))
        if row.script_sign:
            row.script_fault = f"{NOT_RUN}. {self._remedy}"
        return visit


def _fault(served: UrlRecord, page: RenderedPage, shown: Shown, *, is_gain: bool) -> str | None:
    """Why the page may still hide others. Without a sign, a refused request means little."""
    if shown.lack and (served.script_sign or shown.lack == LIST_TOO_LONG):
        return shown.lack
    if served.script_shell and has_empty_mount(page.document) and not page.script_links:
        return shown.foreign_lack or _BUILT_NOTHING
    has_built = is_gain or page.script_links
    return shown.foreign_lack if served.script_sign and not has_built else None
