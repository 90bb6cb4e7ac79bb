"""Tell what changed between two crawls, or what became of old URLs on a new site.

OLD is a feed or a list of URLs. NEW is a feed, or a site to ask for each old URL.
Exit 3 if an old URL is lost or a link is newly broken.

examples:
  sitemeasure compare january/example.org june/example.org -o changes.html
  sitemeasure compare feeds/example.org staging.example.org --redirects map.csv
"""

import argparse
import io
import sys
from pathlib import Path

from analysis.command import FOUND_FAULTS, tell
from analysis.errors import UsageError
from sitemeasure.cli.crawling import add_crawl_options, crawl_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", type=Path, metavar="OLD", help="a feed, a folder of them, or a list of URLs")
    add("new", metavar="NEW", help="a feed, a folder of them, or a site")
    views = parser.add_mutually_exclusive_group().add_argument
    views("--json", action="store_true", help="print a list with one object per site")
    views("--csv", action="store_true", help="print one row per change")
    add("-o", "--output", type=Path, metavar="FILE", help="also write an HTML report")
    add("--redirects", type=Path, metavar="FILE", help="also write the missing redirects as CSV")
    add_crawl_options(
        parser.add_argument_group("if NEW is a site"), but=["urls", "within", "depth"]
    )


def run(arguments: argparse.Namespace) -> int:
    from analysis.compare import formats
    from analysis.output import replacing, require_writable, write_json
    from sitemeasure.cli.console import crawl_to_the_end
    from sitemeasure.comparing import compare_sources

    files = [path for path in (arguments.old, arguments.output, arguments.redirects) if path]
    if len({path.resolve() for path in files}) < len(files):
        raise UsageError("OLD, -o and --redirects must be different files, or one would be lost.")
    require_writable(arguments.output, arguments.redirects)
    options = crawl_options(arguments)
    found = compare_sources(arguments.old, arguments.new, options, crawl_to_the_end, tell)
    # The files come first, so that a closed pipe does not lose them.
    if arguments.redirects:
        formats.write_redirects(text := io.StringIO(), found)
        with replacing(arguments.redirects) as file:
            file.write(text.getvalue().encode())
        tell(f"Wrote {arguments.redirects}.")
    if arguments.output:
        with replacing(arguments.output) as file:
            file.write(formats.render_comparisons(found))
        tell(f"Wrote {arguments.output}.")
    if arguments.json:
        write_json(sys.stdout, [each.to_json() for each in found])
    elif arguments.csv:
        formats.write_changes(sys.stdout, found)
    else:
        print(*map(formats.format_comparison, found), sep="\n\n")
    sys.stdout.flush()
    if not arguments.redirects and any(each.redirects() for each in found):
        tell("For a map of the missing redirects, add --redirects FILE.")
    if any(each.has_faults for each in found):
        return FOUND_FAULTS
    if any(each.asked and each.unchecked for each in found):
        tell("error: Not every old URL could be checked.")
        return 1
    return 0
