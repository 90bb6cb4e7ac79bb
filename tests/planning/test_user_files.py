"""Tag files and lists of pages, as people write them."""

from pathlib import Path

import pytest

from analysis.errors import UsageError
from analysis.feed.records import Ending, Outcome, UrlRecord
from analysis.planning.pagelists import find_pages
from analysis.planning.sources import Source
from analysis.planning.tags import tag_set
from tests.feeds import ORIGIN, link, page, write_feed


@pytest.mark.parametrize(
    "text",
    [
        "<p>, </p>, <B>, </B>",
        "<p>\n</p>\n<b>\n</b>\n",
        "\ufeff<P>\r\n</P>\r\n\r\n<B>\r\n</B>",
        "p\nb",
        "P; B;",
        '"p","b"',
        "p /p b /b",
        "A list of tags to ignore\n\np\n<b>, </b>",
        "Ignored tags: p, b",
        "<p></p><b></b>",
        "TG1={<p>, <\\p>, <B>, <\\B>}",
        '< p class="a, b" >\t</ p >\t<b/>\t</b>',
        "# Formatting only\n- p  # paragraphs\n- b\n",
    ],
)
def test_spellings_of_tg1(tmp_path, text):
    (tmp_path / "tags.txt").write_text(text, newline="")
    assert tag_set(tmp_path / "tags.txt") == tag_set("tg1") == {"p", "/p", "b", "/b"}


def test_a_tag_in_brackets_is_one_tag(tmp_path):
    (tmp_path / "tags.txt").write_text("<p>, </b>")
    assert tag_set(tmp_path / "tags.txt") == {"p", "/b"}


def test_the_papers_sets():
    assert [len(tag_set(f"TG{number}")) for number in range(10)] == [
        *(0, 4, 8, 12, 17, 22, 26, 30, 36, 38)
    ]
    assert tag_set("TG3") - tag_set("TG2") == {"meta", "script", "/script", "br"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"p\n<b\n", "line 2: '<b' is no tag"),
        (b"tag,note\n<p>,a paragraph\n", "line 2: 'paragraph' is no tag"),
        (b"p, stong\nb\n", "line 1: 'stong' is no tag"),
        (b"some other file", "lists no tag"),
        (b"p\n12\n", "line 2: '12' is no tag"),
    ],
)
def test_what_is_no_tag_is_named(tmp_path, content, message):
    (tmp_path / "tags.txt").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        tag_set(tmp_path / "tags.txt")


CRAWLED = ["https://a.test/", "https://a.test/caf%C3%A9/", "https://a.test/find?q=1"]
FILES = ["caf\u00e9/index.html", "index.html", "news/a b.html"]


@pytest.mark.parametrize(
    ("urls", "name", "page"),
    [
        (CRAWLED, "http://WWW.A.test", 0),
        (CRAWLED, "/", 0),
        (CRAWLED, "a.test/caf\u00e9", 1),
        (CRAWLED, "/caf%c3%a9/#menu", 1),
        (CRAWLED, "find?q=1", 2),
        (CRAWLED, "/find?q=2", None),
        (CRAWLED, "https://other.test/", None),
        (FILES, "/", 1),
        (FILES, "cafe\u0301/index.html", 0),
        (FILES, "./index.html", 1),
        (FILES, "https://a.test/caf%C3%A9/", 0),
        (FILES, "news\\a b.html", 2),
        (FILES, "saved/site/news/a b.html", 2),
        (FILES, "file:///home/me/site/news/a%20b.html", 2),
        (FILES, "https://a.test/docs/news/a%20b.html", 2),
        (FILES, "https://a.test/gone/", None),
        (FILES, "gone/index.html", None),
    ],
)
def test_ways_to_name_a_page(urls, name, page):
    folder = Path("/home/me/site") if urls is FILES else None
    source = Source("site", pages=None, folder=folder, base_url="https://a.test/docs/")
    found = find_pages(source, urls, [name, name])
    assert (found.pages, found.unknown) == (([], [name]) if page is None else ([page], []))


@pytest.fixture
def crawled(tmp_path):
    def moved(old, new):
        return UrlRecord(ORIGIN + old, Outcome.REDIRECT, status=301, redirect=link(new))

    records = [
        page("/", "/older", "/later", "/gone", "/fees.pdf", "/loop"),
        *(moved("/older", "/old"), moved("/old", "/new"), moved("/loop", "/loop"), page("/new")),
        UrlRecord(f"{ORIGIN}/gone", Outcome.BROKEN, status=404),
        UrlRecord(f"{ORIGIN}/fees.pdf", Outcome.FILE, content_type="application/pdf"),
    ]
    html = {f"{ORIGIN}/": "<a>", f"{ORIGIN}/new": "<b>"}
    write_feed(tmp_path / "feeds/a", records, html=html, ended=Ending.MAX_PAGES)


@pytest.mark.parametrize(
    "name", ["/older", f"{ORIGIN}/old?gclid=1", "/new?utm_source=x", "new?utm_medium=a&fbclid=b#c"]
)
def test_a_page_is_found_through_redirects_and_tracking_parameters(run_plan, crawled, name):
    assert run_plan("--pages", 1, "--include", name, "--format=urls").out == f"{ORIGIN}/new\n"
    (plan,) = run_plan("--pages", 1, "--cover=pages", "--checked", name, "--json").json()
    assert plan["covered_before"] == 1


@pytest.mark.parametrize("path", ["/later", "/fees.pdf", "/never-linked?step=2"])
def test_any_url_of_the_site_can_be_included(run_plan, crawled, path):
    urls = run_plan("--pages", 2, "--include", f"www.site.test{path}", "--format=urls").out.split()
    assert ORIGIN + path in urls
    assert len(urls) == 2


@pytest.mark.parametrize("name", ["/gone", "/loop", "https://me:hunter2@other.test/", "typo"])
def test_what_is_broken_or_elsewhere_cannot(run_plan, crawled, name):
    message = run_plan("--pages", 2, "--include", name).refusal(2)
    assert "is no page of site.test" in message
    assert "hunter2" not in message


def test_the_skipped_rows_of_a_list_are_named(run_plan, crawled, tmp_path):
    (tmp_path / "top.csv").write_text("Page,Views\n/new,9\n(not set),4\n")
    assert "line 3 ((not set), 4)" in run_plan("--pages", 2, "--include", "top.csv").out


@pytest.mark.parametrize(
    ("form", "file"), [("json", "a.json"), ("csv", "a.csv"), ("urls", "a.txt"), ("urls", "list")]
)
def test_a_plans_output_is_a_list_of_checked_pages(run_plan, example_folder, tmp_path, form, file):
    by_pages = example_folder, "--cover=pages", "--pages"
    (tmp_path / file).write_text(run_plan(*by_pages, 2, "--format", form).out)
    assert run_plan(*by_pages, 1, "--checked", file, "--format=urls").out == "p3.html\n"


def test_json_that_is_no_plan(run_plan, example_folder, tmp_path):
    (tmp_path / "a.json").write_text('{"pages": []}')
    assert "is no plan" in run_plan(example_folder, "--pages", 1, "--checked", "a.json").refusal(2)


def test_a_crawled_sites_csv_is_a_list_of_checked_pages(run_plan, tmp_path):
    html = {f"{ORIGIN}/a?page=0,1": "<a>", f"{ORIGIN}/b": "<b>"}
    write_feed(tmp_path / "feeds/a", [page("/a?page=0,1"), page("/b")], html=html)
    (tmp_path / "a.csv").write_text(run_plan("--pages", 2, "--format=csv").out)
    (plan,) = run_plan("--pages", 1, "--cover=pages", "--checked", "a.csv", "--json").json()
    assert (plan["covered_before"], plan["selected"]) == (2, [])
