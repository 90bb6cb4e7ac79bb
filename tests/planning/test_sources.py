"""Feeds and folders."""

import os

import pytest

from analysis.feed.records import Ending, Outcome, UrlRecord, VerdictRecord
from analysis.planning import example, sources
from tests.feeds import ORIGIN, page, write_feed

HTML = {f"{ORIGIN}/{path}": html for path, html in example.PAGES.items()}
FIGURES = ("pages", "sinks", "site_cost", "sink_cost", "cost", "covered", "upper_bound")


def example_feed(path, *more, order=1, **options):
    home, *records = [page(f"/{name}") for name in example.PAGES]
    return write_feed(path, [home, *records[::order], *more], html=HTML, **options)


def test_a_feed_its_warc_file_and_a_folder_agree(run_plan, tmp_path, example_folder):
    feed = example_feed(tmp_path / "feeds/site.test")
    arguments = [], [feed], [feed / "pages.warc.gz"], [example_folder]
    for source in arguments:
        (plan,) = run_plan(*source, "--budget", 36, "--json").json()
        assert [plan[name] for name in FIGURES] == [7, 3, 94, 52, 36, 6, 6]
        assert [pick["url"][-7:] for pick in plan["selected"]] == ["p4.html", "p7.html"]


@pytest.mark.parametrize("cover", ["pages", "patterns"])
def test_the_fetch_order_changes_nothing(run_plan, tmp_path, cover):
    feeds = [example_feed(tmp_path / str(order), order=order) for order in (1, -1)]
    forwards, backwards = (run_plan(f, "--pages", 2, "--cover", cover, "--json") for f in feeds)
    assert forwards.json() == backwards.json()


def test_what_is_no_page_is_not_planned(run_plan, tmp_path):
    verdict = VerdictRecord(Outcome.SOFT_404, "/p4", "as a missing page", (f"{ORIGIN}/p4.html",))
    example_feed(tmp_path / "feeds/a", UrlRecord(f"{ORIGIN}/gone", Outcome.BROKEN), verdict)
    (plan,) = run_plan("--pages", 7, "--json").json()
    assert plan["pages"] == 6
    assert "p4.html" not in str(plan)


@pytest.mark.parametrize("output", [["--format", "table"], ["--format", "urls"], ["--sweep"]])
def test_an_unfinished_crawl_says_how_much_it_saw(run_plan, tmp_path, output):
    records = [page("/p1.html", "/p2.html", "/p3.html", "/p4.html"), page("/p2.html")]
    write_feed(tmp_path / "feeds/a", records, html=HTML, ended=Ending.MAX_PAGES)
    run = run_plan("--pages", 1, *output)
    said = run.out if "table" in output else run.err
    assert "The crawl is unfinished: the plan saw 2 pages" in said
    assert "2 URLs still waiting" in said


def test_a_damaged_feed_does_not_stop_the_others(run_plan, tmp_path):
    warc = example_feed(tmp_path / "feeds/a") / "pages.warc.gz"
    warc.unlink()
    example_feed(tmp_path / "feeds/b", site="b.test")
    run = run_plan("--pages", 1)
    assert (run.code, run.out[:15]) == (1, "b.test: 7 pages")
    assert "pages.warc.gz" in run.err
    assert "name one" in run_plan("--pages", 1, "--include", "p1.html").refusal(2)


def test_a_feed_without_pages(run_plan, tmp_path):
    write_feed(tmp_path / "feeds/a", [UrlRecord(ORIGIN, Outcome.BROKEN, status=404)])
    assert "site.test has no page" in run_plan("--pages", 1).refusal(1)


def test_a_folders_pages_are_its_html_files(run_plan, write_site):
    pages = {
        "UPPER.HTM": "<a>",
        "a b/caf\u00e9.html": "<meta charset=latin-1>caf\u00e9".encode("latin-1"),
        "dir.html/empty.html": "",
        "utf16.html": "<b><i>".encode("utf-16"),
        os.fsdecode(b"\xff.html"): b"\xff\x00<u>",
    }
    folder = write_site({**pages, "._UPPER.HTM": "<q>", "style.css": "<q>", "manifest.json": "{}"})
    (folder / "loop").symlink_to(folder)
    (folder / "gone.html").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.html")
    (plan,) = run_plan(folder, "--pages", 4, "--cover=pages", "--json").json()
    assert (plan["pages"], plan["covered"]) == (5, 5)
    costs = {pick["url"]: pick["cost"] for pick in plan["selected"]}
    assert costs == {"UPPER.HTM": 1, "a b/caf\u00e9.html": 2, "utf16.html": 2, "\\xff.html": 1}
    assert plan["notes"] == [
        "Left out: gone.html, which is a broken link or no regular file, and 1 other like it."
    ]


def test_a_file_over_the_limit_is_left_out_and_named(run_plan, write_site):
    folder = write_site({"a.html": "<p>", "dump.html": ""})
    os.truncate(folder / "dump.html", sources.MAX_PAGE_BYTES + 1)
    assert "dump.html, which is over the limit of 64 MiB" in run_plan(folder, "--pages", 1).out


@pytest.mark.parametrize("cover", ["pages", "patterns"])
def test_pages_without_a_tag(run_plan, write_site, cover):
    folder = write_site({"a.html": "", "b.html": ""})
    (plan,) = run_plan(folder, "--budget", 0, "--cover", cover, "--curve", "--json").json()
    assert (plan["pages"], plan["cost"], plan["covered"]) == (2, 0, plan["total"])


def test_sources_that_are_none(run_plan, write_site):
    folder = write_site({"notes.txt": "<p>"})
    assert "feeds does not exist" in run_plan("--pages", 1).refusal(1)
    assert "no feed and no HTML file" in run_plan(folder, "--pages", 1).refusal(1)
    assert "no WARC file" in run_plan(folder / "notes.txt", "--pages", 1).refusal(1)
