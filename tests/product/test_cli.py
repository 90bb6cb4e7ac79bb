import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sitemeasure.cli import COMMANDS, main
from sitemeasure.demo.campus import Campus
from tests.server import tree

HEAVY = {"scrapy", "numpy", "pandas", "scipy", "numba", "matplotlib", "pyarrow", "distributed"}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_an_example_and_loads_no_heavy_library(commands, name):
    shown = commands.finish(
        commands.start("sitemeasure", name, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    )
    assert f"\n  sitemeasure {name}" in shown.stdout
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "argparse" in imported and not imported & HEAVY


def test_size_answers_in_a_sentence_from_a_part_of_the_site(serve, commands):
    routes = dict(Campus(3000).pages())
    (commands.folder / "analysis.py").write_text("raise SystemExit('the file of the user')")
    server = serve(routes)
    answer = commands.sitemeasure("size", server.origin, "--rate=0")
    assert answer.returncode == 0 and "home page" in answer.stdout.split("\n\n")[1]
    assert "has about" in answer.stdout and "90% interval" in answer.stdout
    assert len(server.requests) < len(routes) / 2

    (size,) = json.loads(commands.sitemeasure("size", server.origin, "--json").stdout)
    pages = size["pages"]
    assert 0.7 * pages["estimate"] <= pages["low"] <= pages["high"] <= 1.3 * pages["estimate"]


def test_both_spellings_of_each_command_agree(serve, commands):
    server = serve(tree(30))
    assert "30 pages, 59 internal links" in commands.scrapy(domain=server.origin).stdout
    assert "was complete already" in commands.sitemeasure("crawl", server.origin).stdout
    for name, *options in (["estimate", "--json"], ["plan", "--budget=100", "--json"]):
        module = commands.finish(commands.start("python", "-m", f"analysis.{name}", *options))
        assert json.loads(module.stdout) == json.loads(commands.sitemeasure(name, *options).stdout)


def test_a_repeated_pattern_adds_to_the_others(serve, commands):
    server = serve(tree(4))
    crawled = commands.sitemeasure(
        "crawl", server.origin, "--rate=0", "--exclude=p/1", "--exclude=p/2"
    )
    assert "2 URLs left out: excluded" in crawled.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("size", 2, "No site is named"),
        ("size site.test", 1, "host name not found"),
        ("size missing.csv", 2, "Cannot read missing.csv"),
        ("crawl site.test --rate fast", 2, "Bad value for rate"),
        ("crawl site.test --cookie cookies.txt", 2, "takes no file"),
        ("crawl a.test b.test --jobs 0", 2, "--jobs takes"),
        ("crawl a.test ftp://b.test", 2, "no web address"),
        ("report", 1, "crawl a site first"),
        ("report --pages 0", 2, "1 or more"),
        ("export -o pages.csv", 2, "names the folder"),
    ],
)
def test_a_mistake_gets_one_line(arguments, code, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == code
    out, err = capsys.readouterr()
    assert out == "" and err.count("\n") == 1 and cause in err


def test_a_closed_pipe_ends_a_command_quietly(messy_feed, commands):
    reader, writer = os.pipe()
    os.close(reader)
    process = commands.start("sitemeasure", "estimate", messy_feed.path, stdout=writer)
    assert commands.finish(process).stderr == ""
    os.close(writer)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(messy_feed, commands):
    full = commands.sitemeasure("report", messy_feed.path, "-o", "/dev/full")
    assert full.returncode == 1 and "No space left" in full.stderr


def test_the_demo_leaves_a_feed_and_a_report(commands):
    demo = commands.sitemeasure("demo", env={**os.environ, "TMPDIR": str(commands.folder)})
    assert demo.returncode == 0 and "has about" in demo.stdout and "has exactly" in demo.stdout
    assert list(commands.folder.glob("sitemeasure-demo-*/report.html"))


def test_analysis_imports_neither_scrapy_nor_the_crawler():
    script = (
        "import analysis, importlib, pkgutil, sys\n"
        "for module in pkgutil.walk_packages(analysis.__path__, 'analysis.'):\n"
        "    importlib.import_module(module.name)\n"
        "print({'scrapy', 'sitemeasure', 'analysis.report.page'} & set(sys.modules))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert loaded == "{'analysis.report.page'}\n"
