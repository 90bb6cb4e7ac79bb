"""WARC files that others wrote."""

import gzip
import random
import shutil
import subprocess
import zipfile

import pytest

from analysis.errors import SitemeasureError
from analysis.planning import archives, example
from analysis.planning.sources import find_sources
from analysis.progress import silent


def record(url, body=b"<p>", *headers, status="200 OK", kind="response", media="text/html"):
    """As wget writes it: WARC 1.0, with the URL in angle brackets."""
    block = "\r\n".join([f"HTTP/1.1 {status}", f"Content-Type: {media}", *headers, "", ""]).encode()
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{url}>\r\n"
    return (
        f"{head}Content-Length: {len(block + body)}\r\n\r\n".encode() + block + body + b"\r\n\r\n"
    )


@pytest.fixture
def read(tmp_path):
    def read_archive(content):
        (tmp_path / "site.warc").write_bytes(content)
        (source,) = find_sources(tmp_path / "site.warc")
        reading = source.read(str, silent)
        return dict(zip(reading.urls, reading.by_page, strict=True)), " ".join(reading.notes)

    return read_archive


PAGES = {f"http://a.test/{path}": html for path, html in example.PAGES.items()}
RECORDS = [record(url, html.encode()) for url, html in PAGES.items()]
PACKINGS = {
    "plain": b"".join(RECORDS),
    "each zipped": b"".join(map(gzip.compress, RECORDS)),
    "zipped whole": gzip.compress(b"".join(RECORDS)),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_whole_file(read, packing):
    assert read(PACKINGS[packing]) == (PAGES, "")


def test_only_a_urls_first_html_answer_is_a_page(read):
    records = [
        record("http://a.test/", b"busy", status="503 Busy"),
        record("http://a.test/", b"first"),
        record("http://a.test/", b"second"),
        record("http://a.test/", b"", kind="revisit"),
        record("http://a.test/moved", status="301 Moved"),
        record("http://a.test/logo", media="image/png"),
        record("http://a.test/form", kind="request"),
        record("file:///notes.html"),
    ]
    assert read(b"".join(records)) == ({"http://a.test/": "first"}, "")


def resource(url, body, media="text/html"):
    head = f"WARC/1.1\r\nWARC-Type: resource\r\nWARC-Target-URI: {url}\r\nContent-Type: {media}"
    return f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body + b"\r\n\r\n"


def test_a_page_is_what_the_crawl_takes_for_one(read):
    records = [
        record("http://a.test/untyped", b"<!doctype html>", media=""),
        record("http://a.test/bytes", b"GIF89a", media=""),
        record("http://a.test/paper.html", b"%PDF-1.7"),
        resource("http://a.test/saved", b"<p>"),
        resource("http://a.test/shot", b"<p>", "image/png"),
        resource("urn:text:http://a.test/saved", b"<p>"),
    ]
    assert set(read(b"".join(records))[0]) == {"http://a.test/untyped", "http://a.test/saved"}


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wacz_is_planned_like_its_warc_files(run_plan, tmp_path, compression):
    (tmp_path / "site.warc").write_bytes(PACKINGS["plain"])
    with zipfile.ZipFile(tmp_path / "site.wacz", "w", compression) as wacz:
        wacz.writestr("datapackage.json", "{}")
        wacz.writestr("archive/1.warc.gz", b"".join(map(gzip.compress, RECORDS[:3])))
        wacz.writestr("archive/2.warc", b"".join(RECORDS[2:]))
    (warc,), (wacz,) = (
        run_plan(f"site.{x}", "--budget", 36, "--json").json() for x in ("warc", "wacz")
    )
    assert wacz == {**warc, "site": "site.wacz"}
    (tmp_path / "cut.wacz").write_bytes((tmp_path / "site.wacz").read_bytes()[:300])
    assert "is damaged" in run_plan("cut.wacz", "--budget", 36).refusal(1)


def test_a_page_is_found_through_the_archives_redirects(run_plan, tmp_path):
    moved = record("http://a.test/old", b"", "Location: /p2.html", status="301 Moved")
    (tmp_path / "site.warc").write_bytes(PACKINGS["plain"] + moved)
    run = run_plan("site.warc", "--pages", 1, "--include", "/old", "--format=urls")
    assert run.out == "http://a.test/p2.html\n"


def test_a_body_is_read_as_its_headers_say(read):
    zipped = gzip.compress("caf\u00e9".encode("cp1252"))
    body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(zipped), zipped)
    headers = "Transfer-Encoding: chunked", "Content-Encoding: gzip"
    pages, _ = read(record("http://a.test/", body, *headers, media="Text/HTML; charset=cp1252"))
    assert pages == {"http://a.test/": "caf\u00e9"}


def test_a_page_that_cannot_be_read_is_named(read, monkeypatch):
    monkeypatch.setattr(archives, "MAX_PAGE_BYTES", 10)
    records = [
        record("http://a.test/"),
        record("http://a.test/big", b"<p>" * 4),
        record("http://a.test/packed", b"?", "Content-Encoding: zstd"),
        record("http://a.test/same", b"", kind="revisit"),
    ]
    pages, notes = read(b"".join(records))
    assert list(pages) == ["http://a.test/"]
    for note in "big, which is over", "packed, which is compressed", "same, which has only":
        assert note in notes


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cut_file_gives_its_whole_pages_and_says_so(read, pack):
    first, second = pack(RECORDS[0]), pack(RECORDS[1])
    for length in range(2, len(second) - 4):
        pages, notes = read(first + second[:length])
        assert pages.items() <= PAGES.items()
        assert "http://a.test/p1.html" in pages
        assert "cut short" in notes


@pytest.mark.parametrize("packing", PACKINGS)
def test_damage_gives_a_plain_error_or_true_pages(read, packing, capsys):
    rng, refusals = random.Random(0), 0
    for _ in range(200):
        content = bytearray(PACKINGS[packing])
        at = rng.randrange(len(content))
        content[at : at + rng.randint(1, 40)] = rng.randbytes(rng.randrange(3))
        try:
            pages, notes = read(content)
        except SitemeasureError:
            refusals += 1
        else:
            assert pages == PAGES or notes or packing == "plain"  # which has no checksum
    assert refusals > 100
    assert capsys.readouterr().err == ""


@pytest.mark.skipif(not shutil.which("wget"), reason="needs wget")
def test_a_file_that_wget_wrote(run_plan, serve, tmp_path):
    site = serve({f"/{path}": html for path, html in example.PAGES.items()})
    urls = [f"{site.origin}/{path}" for path in [*example.PAGES, "missing.html"]]
    subprocess.run(["wget", "-q", "--no-proxy", "--warc-file=site", *urls], check=False)
    (plan,) = run_plan("site.warc.gz", "--budget", 36, "--json").json()
    assert (plan["pages"], plan["site_cost"], plan["covered"], plan["notes"]) == (7, 94, 6, [])
    assert [pick["url"] for pick in plan["selected"]] == [urls[3], urls[6]]
