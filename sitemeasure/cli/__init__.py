"""How big is a web site, and which few of its pages should you check?

examples:
  sitemeasure demo
  sitemeasure size example.org
  sitemeasure crawl example.org && sitemeasure report -o report.html
"""

import inspect
import os
import sys
from collections.abc import Sequence

from analysis import estimate, plan
from analysis.command import Command, Parser, exit_code
from sitemeasure import __version__
from sitemeasure.cli import audit, check, compare, demo, export, report
from sitemeasure.cli.crawling import CrawlCommand, SizeCommand

# Our matrices are small, and idle BLAS threads would spin on the core that reads pages.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Each command imports its work late, so that `--help` is instant.
COMMANDS: dict[str, Command] = {
    "size": SizeCommand(),
    "crawl": CrawlCommand(),
    "estimate": estimate,
    "plan": plan,
    "audit": audit,
    "check": check,
    "compare": compare,
    "report": report,
    "export": export,
    "demo": demo,
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="sitemeasure", description=__doc__)
    parser.add_argument("--version", action="version", version=f"sitemeasure {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in COMMANDS.items():
        text = inspect.getdoc(command) or ""
        subparser = subparsers.add_parser(name, help=text.partition("\n")[0], description=text)
        command.add_arguments(subparser)
    arguments = parser.parse_args(argv)
    if not arguments.command:
        parser.print_help(sys.stderr)
        return 2
    return exit_code(lambda: COMMANDS[arguments.command].run(arguments))
