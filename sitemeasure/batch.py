"""Many sites side by side, in threads or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from analysis.errors import SitemeasureError, UsageError, explain
from analysis.size.summary import SiteSize, summarize
from analysis.web.urls import without_www
from sitemeasure.credentials import has_secrets
from sitemeasure.options import CrawlOptions
from sitemeasure.runner import Stop, project_settings, run_crawl
from sitemeasure.start import Start

MOST_JOBS = 128  # each crawl holds about seven files and sockets open
_CONNECT_SECONDS = 10

# An executor, and what its tasks get as their `Stop`: that itself, or the name of a Dask event.
Workers = tuple[Executor, Stop | str]


@dataclass(frozen=True)
class SiteReport:
    site: str
    size: SiteSize | None = None  # a crawl that failed midway still has one
    error: str | None = None


@contextmanager
def threads(jobs: int, stop: Stop) -> Iterator[Workers]:
    """A polite crawl waits nearly all of the time, so threads are enough."""
    if not 1 <= jobs <= MOST_JOBS:
        raise UsageError(f"--jobs takes 1 to {MOST_JOBS}. For more sites at a time, use a cluster.")
    with ThreadPoolExecutor(jobs) as executor:
        yield executor, stop


@contextmanager
def cluster(address: str, stop: Stop) -> Iterator[Workers]:
    try:
        from distributed import Client, Event
    except ImportError:
        raise UsageError("Dask is missing. Install sitemeasure with its `cluster` extra.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise SitemeasureError(f"No Dask scheduler answers at {address}. Check it.") from None
    with client:
        event = Event(f"sitemeasure-stop-{uuid4()}")
        stop.add_done_callback(lambda _: event.set())
        yield client.get_executor(pure=False), event.name
        event.set()  # which ends the threads that wait for it


def crawl_sites(
    sites: Iterable[str], options: Mapping[str, Any], workers: Workers, tell: Callable[[str], None]
) -> list[SiteReport]:
    """Crawl each site once, `tell` how each ends, and report on them in the order given."""
    by_host, (executor, stop) = _by_host(sites), workers
    parsed = CrawlOptions.parse({**options, "domain": "any"})
    if len(by_host) > 1 and (has_secrets(options) or parsed.urls):
        raise UsageError("Credentials and urls belong to one site. Crawl it by itself.")
    # A worker has a working folder of its own.
    paths = {name: getattr(parsed, name) for name in ("feeds", "urls", "ca_file")}
    options = {**options, **{name: Path(path).resolve() for name, path in paths.items() if path}}
    tasks = {
        executor.submit(_crawl_host, domains, options, stop): host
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
    domains: list[str], options: Mapping[str, Any], stop: Stop | str
) -> list[SiteReport]:
    stop = _stop_with_dask_event(stop) if isinstance(stop, str) else stop
    reports = []
    for domain in domains:
        if stop.done():
            break
        site = Start.parse(domain).name
        try:
            result = run_crawl({**options, "domain": domain}, stop, project_settings("log"))
            size = summarize(result.feed) if result.feed and result.feed.state.order else None
        except (SitemeasureError, OSError) as error:
            reports.append(SiteReport(site, error=str(explain(error))))
        else:
            if size or result.error:
                reports.append(SiteReport(site, size, str(result.error or "") or None))
    return reports


@cache
def _stop_with_dask_event(name: str) -> Stop:
    """One for each batch in each worker process."""
    from distributed import Event, get_client

    stop, event = Stop(), Event(name, get_client())

    def pass_on() -> None:
        with suppress(Exception):  # a cluster that is gone is a reason to stop, too
            event.wait()
        stop.set()

    threading.Thread(target=pass_on, daemon=True).start()
    return stop
