"""Feeds that are old, cut or damaged."""

import gzip
import random
import shutil
from functools import partial

import pandas as pd
import pytest

import sitemeasure
from analysis.feed.log import read_log
from analysis.feed.reading import Feed
from sitemeasure.cli import main
from tests.conftest import PROJECT
from tests.server import links, tree

# Written by the release of each format. Never write them again: every later release must open them.
FORMAT_1 = PROJECT / "tests/fixtures/format-1"
FORMAT_1_UNFINISHED = PROJECT / "tests/fixtures/format-1-unfinished"
FORMAT_2 = PROJECT / "tests/fixtures/format-2"


def test_a_feed_of_format_1_opens_whole():
    feed = sitemeasure.open_feed(FORMAT_1)
    kinds = {type(record).__name__ for record in Feed.open(FORMAT_1).records()}
    assert feed.complete and len(kinds) == 4
    assert feed.urls.outcome.value_counts().to_dict() == {
        "trap": 78,
        "page": 7,
        "redirect": 5,
        "broken": 2,
        "file": 1,
        "left_out": 1,
    }
    assert (len(feed.links), sitemeasure.estimate(feed).links.estimate) == (20, 8)
    assert sitemeasure.plan(feed, pages=7, cover="pages").covered == len(feed.pages)


def test_a_feed_of_format_2_opens_whole():
    feed = sitemeasure.open_feed(FORMAT_2)
    outcomes = {"page": 67, "redirect": 5, "broken": 2, "left_out": 2, "file": 1, "blocked": 1}
    assert feed.urls.outcome.value_counts().to_dict() == outcomes
    size = sitemeasure.estimate(feed)
    assert (len(feed.links), size.content_pages.low, size.verdict) == (79, 66, "at least")
    assert Feed.open(FORMAT_2).state.guesses


@pytest.mark.parametrize("feed", [FORMAT_1, FORMAT_1_UNFINISHED], ids=["complete", "unfinished"])
@pytest.mark.parametrize("command", ["estimate", "plan --pages 2", "report", "export"])
def test_every_command_reads_format_1(feed, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([*command.split(), str(shutil.copytree(feed, tmp_path / "feed"))]) == 0


def test_a_feed_of_format_1_resumes_and_retries_its_failures(serve, hosts, tmp_path):
    routes = tree(40) | {"/down": "Up again"}
    routes["/"] += links("down", "gone")
    server = serve(routes)
    hosts["site.test"] = server.port
    shutil.copytree(FORMAT_1_UNFINISHED, tmp_path / "site.test")
    feed = sitemeasure.crawl("http://site.test", rate=0, feeds=tmp_path)
    assert sitemeasure.estimate(feed).pages.high == len(routes)
    assert "/" not in server.paths


def test_a_log_that_was_unpacked_is_read_and_continued(serve, tmp_path):
    crawl = partial(sitemeasure.crawl, serve(tree(30)).origin, rate=0, feeds=tmp_path)
    log = crawl(max_pages=10).path / "log.jsonl.gz"
    log.with_suffix("").write_bytes(gzip.decompress(log.read_bytes()))
    log.unlink()
    assert len(crawl().pages) == 30 and not log.exists()
    assert len(pd.read_json(log.with_suffix(""), lines=True).query("outcome == 'page'")) == 30


@pytest.mark.parametrize("seed", range(20))
def test_zeros_from_anywhere_end_the_log_and_spoil_nothing_before(seed, tmp_path):
    feed = Feed.open(shutil.copytree(FORMAT_2, tmp_path / "feed"))
    entries, content = list(read_log(feed.log_path, feed.log_bytes)), feed.log_path.read_bytes()
    at = len(content) - seed - 4 if seed < 10 else random.Random(seed).randrange(len(content))
    feed.log_path.write_bytes((content[:at] + bytes(512) + content[at + 512 :])[: len(content)])
    kept = list(read_log(feed.log_path, feed.log_bytes))
    assert kept == entries[: len(kept)] and entries[len(kept)][1] > at


@pytest.mark.parametrize("file", ["manifest.json", "log.jsonl", "log.jsonl.gz", "pages.warc.gz"])
@pytest.mark.parametrize("damage", ["cut", "garbled", "emptied", "removed"])
def test_damage_gives_an_answer_or_one_line(file, damage, tmp_path, capsys):
    feed = shutil.copytree(FORMAT_1 if (FORMAT_1 / file).exists() else FORMAT_2, tmp_path / "feed")
    content, rng = (feed / file).read_bytes(), random.Random(file)
    for _ in range(4 if damage in {"cut", "garbled"} else 1):
        at = 0 if damage == "emptied" else rng.randrange(len(content) - 1)
        tail = rng.randbytes(9) + content[at + 9 :] if damage == "garbled" else b""
        (feed / file).write_bytes(content[:at] + tail)
        if damage == "removed":
            (feed / file).unlink()
        for command in ("estimate", "plan --pages 2", f"export -o {tmp_path}"):
            code = main([*command.split(), str(feed)])
            out, err = capsys.readouterr()
            assert code == 0 or (code, err.count("\n"), out) == (1, 1, "")
            assert "exactly" not in out or file == "pages.warc.gz"


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    feed = shutil.copytree(FORMAT_1, tmp_path / "feed")
    (feed / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(sitemeasure.SitemeasureError, match="Upgrade sitemeasure"):
        sitemeasure.open_feed(feed)
