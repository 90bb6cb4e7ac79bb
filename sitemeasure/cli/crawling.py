"""The commands `size` and `crawl`, for one site or a list of them."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args, get_type_hints

from analysis.command import INTERRUPTED, tell
from analysis.errors import UsageError
from analysis.userfiles import quoted, read_list
from sitemeasure.options import CrawlOptions

WITHIN = 30
UNIVERSITIES = Path(__file__).parent.parent / "universities.csv"
_LIST_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx"}
_JOINED_BY = {"header": "\n", "cookie": "; ", "include": "|", "exclude": "|", "keep": "|"}
_OPTIONS = [name for name in CrawlOptions.__struct_fields__ if name != "domain"]


class SizeCommand:
    """Tell how big a site is, crawling only as far as it takes.

    The crawl stops once the 90% interval of the content pages lies within 30% of their estimate,
    and within 2,500 requests in any case. With a smaller --within it goes on until that is met.

    examples:
      sitemeasure size example.org
      sitemeasure size sites.csv --within 15 --csv > sizes.csv
    """

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_site_arguments(parser)
        parser.set_defaults(within=WITHIN)

    def run(self, arguments: argparse.Namespace) -> int:
        options = crawl_options(arguments)
        if _wants_a_table(arguments):
            return _crawl_list(arguments, options, "brief")

        from analysis.size.summary import summarize
        from analysis.size.tables import write_sizes
        from sitemeasure.cli import console

        result = console.crawl_with_progress({**options, "domain": arguments.sites[0]})
        if result.feed and not result.error:
            size = summarize(result.feed)
            write_sizes(sys.stdout, [size], "json" if arguments.json else "answer")
            sys.stdout.flush()
            for line in console.remarks(result, result.feed, spell):
                tell(line)
        return console.exit_code_of(result)


class CrawlCommand:
    """Crawl a site, or a list of sites, into feeds.

    The same command goes on where an earlier run stopped.

    examples:
      sitemeasure crawl example.org
      sitemeasure crawl http://localhost:8000/docs/ --rate 0 --max-pages 500
      sitemeasure crawl sites.csv --max-time 3600
    """

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        _add_site_arguments(parser)
        parser.add_argument(
            "--table2",
            action="store_true",
            help="print the paper's Table 2 (implies --all); with no site, for its 11 universities",
        )

    def run(self, arguments: argparse.Namespace) -> int:
        options = crawl_options(arguments)
        if arguments.table2:  # the paper counts every page
            options["all"] = True
        if arguments.table2 and not arguments.sites:
            arguments.sites = [str(UNIVERSITIES)]
        if arguments.table2 or _wants_a_table(arguments):
            return _crawl_list(arguments, options, "quoted" if arguments.table2 else "brief")

        from analysis.size.summary import summarize
        from analysis.size.tables import write_sizes
        from sitemeasure.cli import console

        result = console.crawl_with_progress({**options, "domain": arguments.sites[0]})
        stream = sys.stderr if arguments.json else sys.stdout
        console.print_summary(result, spell, "sitemeasure estimate", stream)
        if arguments.json and result.feed:
            write_sizes(sys.stdout, [summarize(result.feed)], "json")
        return console.exit_code_of(result)


def add_crawl_options(
    parser: argparse._ActionsContainer, names: Sequence[str] = _OPTIONS, *, but: Sequence[str] = ()
) -> None:
    hints = get_type_hints(CrawlOptions, include_extras=True)
    for name in (name for name in names if name not in but):
        kind, *_, about = get_args(hints[name])
        flag, text = spell(name, None), about.description
        if kind is bool:
            parser.add_argument(flag, action="store_true", help=text)
        else:
            action = "append" if name in _JOINED_BY else "store"
            parser.add_argument(flag, action=action, metavar=about.title, help=text)


def crawl_options(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {name: value for name in _OPTIONS if (value := getattr(arguments, name, None))}
    return given | {
        name: joint.join(given[name]) for name, joint in _JOINED_BY.items() if name in given
    }


def spell(name: str, value: str | None) -> str:
    return f"--{name.replace('_', '-')} {value or ''}".strip()


def _add_site_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sites", nargs="*", metavar="SITE|FILE", help="a host or URL, or a list of them")
    add_crawl_options(parser)
    add("--json", action="store_true", help="print the sizes as `estimate --json` does")
    add = parser.add_argument_group("many sites").add_argument
    add("--csv", action="store_true", help="print one row per site")
    add("--jobs", type=int, default=16, metavar="N", help="sites at a time (default 16)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _wants_a_table(arguments: argparse.Namespace) -> bool:
    """Whether to run as a batch, and not as one crawl with its own progress bar and summary."""
    first, *others = arguments.sites or [""]
    return bool(others or not first or _is_list(first) or arguments.scheduler or arguments.csv)


def _crawl_list(arguments: argparse.Namespace, options: dict[str, Any], view: str) -> int:
    from analysis.size.tables import write_sizes
    from sitemeasure import batch
    from sitemeasure.cli.console import stop_on_signals

    sites = [
        site
        for name in arguments.sites
        for site in (_listed_sites(Path(name)) if _is_list(name) else [name])
    ]
    if not sites:
        raise UsageError("No site is named. Give one, such as example.org, or a list of them.")
    with stop_on_signals() as stop:
        address = arguments.scheduler
        pool = batch.cluster(address, stop) if address else batch.threads(arguments.jobs, stop)
        with pool as workers:
            reports = batch.crawl_sites(sites, options, workers, tell)
    sizes = [report.size for report in reports if report.size]
    unmeasured = {report.site: report.error or "" for report in reports if not report.size}
    view = "json" if arguments.json else "csv" if arguments.csv else view
    write_sizes(sys.stdout, sizes, view, unmeasured)
    if failed := [report.site for report in reports if report.error]:
        tell(f"error: {len(failed):,} of {len(reports):,} sites failed: {', '.join(failed[:10])}.")
    return INTERRUPTED if stop.done() else int(bool(failed))


def _listed_sites(path: Path) -> list[str]:
    listed = read_list(path)
    for note in listed.notes:
        tell(note)
    for site in listed.addresses:
        if not re.match(r"localhost|[^/]*[.:]", site):  # such as a path
            raise UsageError(
                f"{path} lists {quoted(site)}, which is no site. Correct or remove it."
            )
    return listed.addresses


def _is_list(name: str) -> bool:
    path = Path(name[:255])
    is_file = path.exists() and not path.is_dir()  # or a pipe, such as /dev/stdin
    return "://" not in name and (is_file or path.suffix.lower() in _LIST_SUFFIXES)
