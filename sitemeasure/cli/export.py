"""Write the pages and links of feeds as CSV, Parquet or GraphML.

examples:
  sitemeasure export feeds/example.org -o export/
  sitemeasure export --format graphml
"""

import argparse
from pathlib import Path

from analysis.command import tell
from analysis.errors import UsageError

FORMATS = ("csv", "parquet", "graphml")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("feeds", nargs="?", type=Path, default=Path("feeds"), help="a feed, or a folder of them")
    add("-o", "--output", type=Path, default=Path("export"), metavar="DIR", help="default: export")
    add("--format", type=str.lower, choices=FORMATS, default="csv", help="default: csv")


def run(arguments: argparse.Namespace) -> int:
    from analysis.export.files import export_feeds
    from analysis.feed.reading import find_feeds

    if arguments.output.suffix[1:].lower() in FORMATS:
        raise UsageError("-o names the folder for the files. Choose their type with --format.")
    files = export_feeds(find_feeds(arguments.feeds), arguments.output, arguments.format)
    tell(f"Wrote {', '.join(map(str, files))}.")
    return 0
