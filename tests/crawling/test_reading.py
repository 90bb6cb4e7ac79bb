"""A fast crawl shares the reading of pages with a second process."""

import os
import subprocess
import time

import pytest
from msgspec.structs import replace

from analysis.feed.records import UrlRecord
from analysis.web import markup
from sitemeasure import reader
from sitemeasure.demo.campus import Campus

ROUTES = {path: html + " " * 50_000 for path, html in Campus(150).pages()}


def rows(crawled):
    records = (row for row in crawled.feed.records() if isinstance(row, UrlRecord))
    passing = dict.fromkeys(["time", "pick", "warc_offset", "warc_length"])
    return {row.url: replace(row, **passing) for row in records}


@pytest.mark.parametrize("killed", [False, True])
def test_the_rows_are_the_same_also_if_the_worker_dies(serve, crawl, monkeypatch, tmp_path, killed):
    server = serve(ROUTES)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    alone = rows(crawl(server, feeds=tmp_path / "alone"))

    workers, read_here, popen, parse = [], [], subprocess.Popen, markup.parse
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(reader, "_PIPE_BYTES", 4096)  # so that each page is sent in parts
    monkeypatch.setattr(markup, "parse", lambda *page: read_here.append(page) or parse(*page))
    monkeypatch.setattr(
        subprocess,
        "Popen",
        lambda *given, **named: workers.append(popen(*given, **named)) or workers[0],
    )

    def answer(request):
        if len(server.requests) - len(read_here) < 40:  # until the worker has read a few
            time.sleep(0.15)
        elif killed:
            workers[0].kill()
        return ROUTES.get(request.path)

    server.routes, server.requests = {"*": answer}, []
    assert rows(crawl(server, CONCURRENT_REQUESTS_WITHOUT_RATE=4)) == alone
    assert len(read_here) < len(ROUTES) - 10 and workers[0].poll() is not None
