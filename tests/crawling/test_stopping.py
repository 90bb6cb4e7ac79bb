import gzip
import itertools
import json
import random
import resource
import signal
import time

import pytest
from warcio.archiveiterator import ArchiveIterator

import sitemeasure
from analysis.feed.reading import Feed, find_feeds
from analysis.feed.records import Ending, Outcome, UrlRecord
from tests.server import Gate, tree

ROUTES = tree(400)


def contents(feed):
    """What two crawls of one site must share."""
    rows = [row for row in feed.records() if isinstance(row, UrlRecord)]
    with feed.warc_path.open("rb") as warc:
        stored = [
            (record.rec_headers["WARC-Target-URI"], record.raw_stream.read())
            for record in ArchiveIterator(warc)
        ]
    return sorted((row.url, row.outcome, row.content_hash, row.links) for row in rows), sorted(
        stored
    )


def snapshot(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("after", [1, 4, 50, 350])
def test_after_a_kill_the_same_command_gives_the_same_feed(serve, commands, crawl, tmp_path, after):
    gate = Gate(ROUTES, after)
    server = serve({"*": gate})
    process = commands.start_scrapy(domain=server.origin)
    assert gate.reached.wait(60)
    process.kill()
    process.communicate()
    gate.opened.set()
    assert commands.scrapy(domain=server.origin).returncode == 0
    assert sum(path in ROUTES for path in server.paths) <= len(ROUTES) + 90
    resumed = Feed.open(*find_feeds(commands.feeds))
    assert resumed.complete
    assert contents(resumed) == contents(crawl(server, feeds=tmp_path / "unbroken").feed)


@pytest.mark.parametrize("seed", range(5))
def test_a_feed_torn_anywhere_is_unfinished_and_resumes(serve, crawl, seed):
    server = serve(tree(60))
    feed = crawl(server).feed
    whole, log = contents(feed), feed.log_path
    log.write_bytes(log.read_bytes()[: random.Random(seed).randrange(feed.log_bytes)])
    with feed.warc_path.open("ab") as warc:
        warc.write(b"\x1f\x8b torn")
    assert not Feed.open(feed.path).complete
    assert contents(crawl(server).feed) == whole


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_running_crawl_can_be_read_not_joined_and_stopped(serve, commands, crawl, stop):
    gate = Gate(ROUTES, 100)
    server = serve({"*": gate})
    process = commands.start_scrapy(domain=server.origin)
    assert gate.reached.wait(60)
    running = Feed.open(*find_feeds(commands.feeds))
    assert running.state.count(Outcome.PAGE) > 0 and not running.complete
    assert "Another crawl is writing" in crawl(server, fresh=True).error

    process.send_signal(stop)
    stopped = commands.finish(process)  # with every request still unanswered
    assert (stopped.returncode, stopped.stderr) == (130, "")
    assert Feed.open(running.path).manifest.ended is Ending.INTERRUPTED
    gate.opened.set()
    assert crawl(server).pages == set(ROUTES)


def test_ctrl_c_amid_a_stream_of_answers_is_no_failure(serve, commands):
    routes, requests = tree(50_000), itertools.count()

    def answer(request):
        if next(requests) == 300:
            process.send_signal(signal.SIGINT)
        return routes.get(request.path)

    process = commands.start_scrapy(domain=serve({"*": answer}).origin)
    stopped = commands.finish(process)
    assert (stopped.returncode, stopped.stderr) == (130, "")


@pytest.mark.parametrize("damage", ["short", "zeros", "hole"])
def test_a_power_cut_costs_the_last_pages_and_not_the_feed(serve, crawl, damage):
    server = serve(tree(100))
    feed = crawl(server).feed
    whole, file = contents(feed), feed.log_path if damage == "hole" else feed.warc_path
    content = file.read_bytes()
    ends = {
        "short": content[-8192:-900],
        "zeros": bytes(8192),
        "hole": bytes(4096) + content[-4096:],
    }
    file.write_bytes(content[:-8192] + ends[damage])
    damaged = sitemeasure.open_feed(feed.path)
    assert not damaged.complete and 50 < sitemeasure.plan(damaged, pages=1).pages < 100
    assert contents(crawl(server).feed) == whole


def test_a_full_disk_is_named_and_the_feed_resumes(serve, commands, crawl):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    server = serve(ROUTES)
    full = commands.scrapy(domain=server.origin, process={"preexec_fn": small_disk})
    assert full.returncode == 1 and len(full.stderr.splitlines()) == 1
    assert "Free some space" in full.stderr
    assert 0 < Feed.open(*find_feeds(commands.feeds)).state.count(Outcome.PAGE) < len(ROUTES)
    assert crawl(server).pages == set(ROUTES)


def test_a_finished_feed_is_left_alone_and_another_scope_is_refused(serve, crawl):
    server = serve(tree(5))
    path = crawl(server).feed.path
    before, requests = snapshot(path), len(server.requests)
    assert crawl(server).result.was_complete
    assert "another scope (exclude)" in crawl(server, exclude="p").error
    assert (snapshot(path), len(server.requests)) == (before, requests)


def test_fresh_moves_the_old_feed_aside_once_the_site_has_answered(serve, crawl):
    server = serve(tree(5))
    path = crawl(server).feed.path
    before = snapshot(path)
    server.routes = {}
    assert crawl(server, fresh=True).error and snapshot(path) == before

    server.routes = tree(7)
    fresh = crawl(server, fresh=True)
    assert len(fresh.pages) == 7 and find_feeds(path.parent) == [path]
    assert time.strftime("%Y-", time.gmtime()) in fresh.result.moved_aside.name
    assert snapshot(fresh.result.moved_aside) == before


def test_scrapy_exports_the_whole_log_also_after_a_resume(serve, commands, tmp_path):
    server, rows = serve(tree(30)), tmp_path / "rows.jsonl"
    for limit in (10, 99, 99):
        assert commands.scrapy("-O", rows, domain=server.origin, max_pages=limit).returncode == 0
        log = gzip.decompress(Feed.open(*find_feeds(commands.feeds)).log_path.read_bytes())
        exported, logged = (
            list(map(json.loads, lines.splitlines())) for lines in (rows.read_bytes(), log)
        )
        assert exported == logged and len(exported) > 10
