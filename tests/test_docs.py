"""The manual's `sh` and `python` examples run, against a local site that stands in for theirs."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

import sitemeasure
from analysis.export.tables import TABLES, Tables
from analysis.feed.reading import Feed
from analysis.feed.records import Link, Manifest, Record
from sitemeasure.demo.campus import Campus
from sitemeasure.options import CrawlOptions
from tests.conftest import PROJECT

PAGES = {page.name: page for page in [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]}
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS_A_CHECKOUT = re.compile(r"benchmarks|^(make|pipx?|uv|git|npx) ", re.MULTILINE)
RESOLVER = """
import socket
real = socket.getaddrinfo
def getaddrinfo(host, port, *options, **named):
    assert host == "example.org"
    return real("127.0.0.1", {port}, *options, **named)
socket.getaddrinfo = getaddrinfo
"""


def examples(name):
    found = EXAMPLE.findall(PAGES[name].read_text())
    return [(language, code) for language, code in found if not NEEDS_A_CHECKOUT.search(code)]


@pytest.mark.parametrize("name", sorted(filter(examples, PAGES)))
def test_the_examples_run(name, serve, hosts, tmp_path):
    hosts["example.org"] = port = serve(dict(Campus(150).pages())).port
    sitemeasure.crawl("example.org", rate=0, feeds=tmp_path / "feeds")
    (tmp_path / "sitecustomize.py").write_text(RESOLVER.format(port=port))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "PYTHONPATH": f"{tmp_path}{os.pathsep}{PROJECT}"}
    for language, code in examples(name):
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, code + ran.stderr


def test_every_option_field_and_column_is_documented():
    tables = Tables(Feed.open(PROJECT / "tests/fixtures/format-1"))
    structs = [Manifest, Link, *get_args(Record)]
    options = set(CrawlOptions.__struct_fields__) - {"domain"}
    names = {
        "crawling.md": {f"--{name.replace('_', '-')}" for name in options},
        "feed-format.md": {name for struct in structs for name in struct.__struct_fields__},
        "export.md": {name for each in TABLES for name in next(tables.batches(each)).schema.names},
        "api.md": set(sitemeasure.__all__),
    }
    for page, expected in names.items():
        assert expected <= set(re.findall(r"`([\w-]+)", PAGES[page].read_text())), page


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_to_files(name):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[name].read_text())
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []
