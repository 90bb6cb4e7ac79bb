"""Choose the few pages of a site that cover most of it.

examples:
  sitemeasure plan --budget 10000
  sitemeasure plan feeds/example.org --pages 20 --format pa11y > .pa11yci
  sitemeasure plan saved-site/ --budget 10000 --method paper --sweep
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from analysis import command
from analysis.command import tell
from analysis.errors import SitemeasureError, UsageError, explain
from analysis.planning.options import PlanOptions, add_plan_arguments, given_plan_options
from analysis.progress import progress_bar

if TYPE_CHECKING:
    from analysis.planning.sources import Source

FORMATS = ("table", "json", "csv", "urls", "pa11y", "lighthouse")

Result = TypeVar("Result")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        type=Path,
        default=Path("feeds"),
        metavar="SOURCE",
        help="a feed, a folder of feeds (default: feeds) or of HTML files, or a WARC or WACZ file",
    )
    add_plan_arguments(parser, needs_limit=True)

    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, default="table", help="default: table")
    add(
        "--json",
        dest="format",
        action="store_const",
        const="json",
        help="as --format json, which lists every covered page",
    )
    add("--base-url", metavar="URL", help="where a folder of HTML files is served")
    add("--sweep", action="store_true", help="print the paper's Table 1: a row for TG0 to TG9")


def run(arguments: argparse.Namespace) -> int:
    given = given_plan_options(arguments)
    PlanOptions(**given)  # refuses a bad number without waiting for the imports below
    from analysis.planning.formats import write_plans, write_sweeps
    from analysis.planning.planner import make_plan, sweep_tag_sets
    from analysis.planning.sources import find_sources

    sources = [replace(s, base_url=arguments.base_url) for s in find_sources(arguments.source)]
    _check_combination(arguments, sources)
    job: Callable[..., Any] = sweep_tag_sets if arguments.sweep else make_plan
    results = list(_each_site(sources, job, given))
    if results and arguments.sweep:
        write_sweeps(sys.stdout, results, arguments.format)
    elif results:
        write_plans(sys.stdout, results, arguments.format, sources[0])
    if arguments.sweep or arguments.format != "table":  # a plan's table holds its notes
        for result in results:
            for note in result.notes:
                tell(f"{result.site}: {note}")
    return 0 if len(results) == len(sources) else 1


def _each_site(
    sources: list["Source"], job: Callable[..., Result], options: dict[str, Any]
) -> Iterator[Result]:
    """A site that fails does not keep the others from their plans."""
    for source in sources:
        try:
            with progress_bar() as progress:
                result = job(source, progress=progress, **options)
        except UsageError:
            raise
        except (SitemeasureError, OSError) as error:
            tell(f"error: {explain(error)}")
        else:
            yield result


def _check_combination(arguments: argparse.Namespace, sources: list["Source"]) -> None:
    if arguments.sweep:
        unused = ("ignore_tags", "include", "checked", "add_random", "curve", "base_url")
        if given := [name for name in unused if getattr(arguments, name)]:
            raise UsageError(f"--sweep takes no --{given[0].replace('_', '-')}. Leave one out.")
        if arguments.format not in ("table", "json", "csv"):
            raise UsageError("--sweep lists no pages. Print it as a table, JSON or CSV.")
    if arguments.curve and arguments.format not in ("table", "json"):
        raise UsageError(f"{arguments.format} has no room for a curve. Print a table or JSON.")
    if arguments.include and len(sources) > 1:
        raise UsageError(f"{arguments.source} holds several feeds. With --include, name one.")
    if arguments.base_url and not sources[0].folder:
        raise UsageError("These pages have their URLs. Give --base-url only for HTML files.")
    if arguments.base_url and not arguments.base_url.startswith(("http://", "https://")):
        raise UsageError(f"{arguments.base_url} is no base URL. Begin it with http:// or https://.")


if __name__ == "__main__":
    sys.exit(command.main(sys.modules[__name__], "python -m analysis.plan"))
