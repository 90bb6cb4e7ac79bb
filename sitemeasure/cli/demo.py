"""Measure a made-up site that is served on this machine, step by step.

example:
  sitemeasure demo
"""

import argparse
import shlex
import tempfile
from contextlib import chdir

_PAGES = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    from sitemeasure.cli import main
    from sitemeasure.demo.campus import Campus
    from sitemeasure.demo.server import serving

    folder = tempfile.mkdtemp(prefix="sitemeasure-demo-")
    with serving(Campus(_PAGES)) as origin, chdir(folder):
        steps = {
            "How big is it, from a part of it?": f"size {origin} --rate 0 --max-pages 200",
            "Go on to the end.": f"crawl {origin} --rate 0",
            "The exact size, beside the paper's estimate.": "estimate",
            "Which five pages show most of its markup?": "plan --pages 5 --cover patterns",
            "All of it in one file, to hand over.": "report -o report.html",
        }
        for question, command in steps.items():
            print(f"# {question}\n$ sitemeasure {command}", flush=True)
            if code := main(shlex.split(command)):
                return code
            print()
    print(f"The feed and the report are in {folder}.")
    return 0
