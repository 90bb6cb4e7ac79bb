"""Many sites side by side, on any executor."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.errors import SitemeasureError, UsageError, explain
from analysis.size.summary import SiteSize, summarize
from analysis.web.site import without_www
from sitemeasure.crawling.start import Start
from sitemeasure.options import CrawlOptions
from sitemeasure.runner import StopFlag, Watch, run_crawl


@dataclass(frozen=True)
class SiteReport:
    site: str
    size: SiteSize | None = None  # a crawl that failed midway still has one
    error: str | None = None


def crawl_sites(
    sites: Iterable[str],
    options: Mapping[str, Any],
    executor: Executor,
    stop: StopFlag,
    *,
    watcher: Callable[[], Watch],
    tell: Callable[[str], None],
) -> list[SiteReport]:
    """Crawl each site once, `tell` how each ends, and report on them in the order given."""
    by_host = _by_host(sites)
    parsed = CrawlOptions.parse({**options, "domain": "any"})
    if len(by_host) > 1 and (parsed.has_credentials or parsed.urls):
        raise UsageError("auth, header, cookie and urls belong to one site. Crawl it by itself.")
    # A worker has a working folder of its own.
    paths = {name: getattr(parsed, name) for name in ("feeds", "urls", "ca_file")}
    options = {**options, **{name: Path(path).resolve() for name, path in paths.items() if path}}
    tasks = {
        executor.submit(_crawl_host, domains, options, stop, watcher): host
        for host, domains in by_host.items()
    }
    reports = {}
    for task in as_completed(tasks):
        host, error = tasks[task], task.exception()
        reports[host] = [SiteReport(host, error=str(explain(error)))] if error else task.result()
        for report in reports[host]:
            ending = report.size.sentence() if report.size else ""
            tell(f"{report.site}: error: {report.error}" if report.error else ending)
    return [report for host in by_host for report in reports[host]]


def _by_host(sites: Iterable[str]) -> dict[str, list[str]]:
    """Folders of one host take turns, so that the host is asked no faster than one site is."""
    hosts: dict[str, dict[str, str]] = {}
    for domain in sites:
        start = Start.parse(domain)
        hosts.setdefault(without_www(start.host), {}).setdefault(start.folder, domain)
    return {host: list(folders.values()) for host, folders in hosts.items()}


def _crawl_host(
    domains: list[str], options: Mapping[str, Any], stop: StopFlag, watcher: Callable[[], Watch]
) -> list[SiteReport]:
    reports = []
    for domain in domains:
        if stop.is_set():
            break
        site = Start.parse(domain).name
        try:
            result = run_crawl({**options, "domain": domain}, stop=stop, watch=watcher())
            size = summarize(result.feed) if result.feed and result.feed.state.order else None
        except (SitemeasureError, OSError) as error:
            reports.append(SiteReport(site, error=str(explain(error))))
        else:
            if size or result.error:
                reports.append(SiteReport(site, size, str(result.error or "") or None))
    return reports
