"""Check a sample of a site's pages with axe-core, and tell how many pages have each defect.

It crawls as far as it must, and writes a report. The same command goes on after a stop.

examples:
  sitemeasure audit example.org
  sitemeasure audit example.org --add /checkout --pages 200 -o example.html
"""

import argparse
import sys
from pathlib import Path

from analysis.command import tell
from analysis.planning.options import AUDITED_PAGES
from sitemeasure.cli.crawling import add_crawl_options, crawl_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("site", metavar="SITE", help="a host or URL")
    add(
        "--pages",
        type=int,
        default=AUDITED_PAGES,
        metavar="N",
        help="the most pages to check (default: %(default)s)",
    )
    add("--add", action="append", default=[], metavar="PAGE|FILE", help="must be in the sample")
    add("-o", "--output", type=Path, default=Path("report.html"), help="default: report.html")
    add("--json", action="store_true", help="print every finding as JSON")
    add_crawl_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from analysis.audit.text import describe
    from analysis.output import replacing, require_writable, write_json
    from analysis.report.page import render_report
    from analysis.report.site import describe_site
    from sitemeasure.auditing import run_audit
    from sitemeasure.cli.console import stop_on_signals

    crawl = {**crawl_options(arguments), "domain": arguments.site}
    require_writable(arguments.output)
    with stop_on_signals() as stop:
        feed, audit = run_audit(crawl, arguments.pages, arguments.add, stop, is_quiet=False)
    with replacing(arguments.output) as report:
        report.write(render_report([describe_site(feed, audit.plan)]))
    if arguments.json:
        write_json(sys.stdout, [audit.to_json()])
    else:
        print(describe(audit), flush=True)
    tell(f"Wrote {arguments.output}.")
    return 0
