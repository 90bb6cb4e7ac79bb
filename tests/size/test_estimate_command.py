import csv
import json
import random

import pytest

from analysis import command, estimate
from analysis.feed.log import LOG_NAME
from analysis.feed.reading import Feed
from analysis.feed.records import Ending, Outcome, UrlRecord
from analysis.size.progress import estimate_history
from analysis.size.summary import summarize
from tests.feeds import ORIGIN, page, write_feed


@pytest.fixture(scope="module")
def wiki(site):
    """600 pages with 8 links each: one to the next page, and the others at random."""
    rng, paths = random.Random(0), ["/", *(f"/wiki/{n}-title" for n in range(599))]
    return site(
        {path: [paths[at - 599], *rng.choices(paths, k=7)] for at, path in enumerate(paths)}
    )


@pytest.fixture(scope="module")
def feeds(tmp_path_factory, wiki):
    folder = tmp_path_factory.mktemp("feeds")
    records = [record for _, record in wiki.steps()]
    write_feed(folder / "part", records[:200], ended=Ending.MAX_PAGES, site="part.test")
    write_feed(folder / "whole", records, site="whole.test")
    return folder


@pytest.fixture
def run(capsys):
    def run(*arguments):
        code = command.main(estimate, "estimate", list(map(str, arguments)))
        return code, *capsys.readouterr()

    return run


def test_json_has_exact_counts_or_an_interval(run, feeds):
    code, out, _ = run(feeds, "--json")
    part, whole = json.loads(out)
    assert code == 0 and (part["complete"], whole["complete"]) == (False, True)
    assert whole["pages"] == dict.fromkeys(["estimate", "low", "high"], 600)
    assert whole["table2"]["a_total"] == whole["links"]["estimate"] == 4800
    assert part["pages_fetched"] == 200 < part["pages"]["low"] < part["pages"]["high"]
    assert part["table2"] is None and set(part["paper"]) == {"pages", "links"}


def test_the_text_leads_with_our_estimate(run, feeds):
    _, out, _ = run(feeds, "--shuffles", 5)
    assert out.index("90% interval") < out.index("paper's pages")
    assert "part.test has about" in out and "whole.test has exactly 600 content pages" in out
    assert "over 5 shuffles" in out and "/wiki/" in out


def test_csv_has_a_row_per_site(run, feeds):
    part, whole = csv.DictReader(run(feeds, "--csv")[1].splitlines())
    assert (part["complete"], part["v_total"], whole["v_total"]) == ("False", "", "600")


def test_the_papers_rows_are_marked_as_quoted(run, feeds):
    assert len(run(feeds, "--table2")[1].splitlines()) == 3
    assert run(feeds, "--quoted")[1].count("(quoted)") == 11


def test_the_seed_moves_the_papers_estimate_alone(run, feeds):
    one, again, other = (
        json.loads(run(feeds / "part", "--json", "--seed", seed)[1])[0] for seed in (1, 1, 2)
    )
    assert one == again and one["pages"] == other["pages"] and one["paper"] != other["paper"]


def test_a_killed_crawl_never_passes_for_finished(tmp_path):
    size = summarize(Feed.open(write_feed(tmp_path, [page("/", "/")], ended=Ending.INTERRUPTED)))
    assert (
        not size.complete
        and size.pages.high is None
        and "at least 1 content page" in size.sentence()
    )


def test_indexable_pages_and_documents_stand_beside_the_total(tmp_path):
    records = [
        page("/", "/copy", "/hidden", "/alias", "/a.pdf", "/trap", content_hash="home"),
        page("/copy", content_hash="home"),
        page("/hidden", noindex=True),
        page("/alias", canonical=f"{ORIGIN}/"),
        UrlRecord(f"{ORIGIN}/a.pdf", Outcome.FILE),
        UrlRecord(f"{ORIGIN}/trap", Outcome.TRAP),
    ]
    size = summarize(Feed.open(write_feed(tmp_path, records)))
    assert (size.pages.estimate, size.indexable_pages) == (4, 1)
    assert size.documents == {"application/pdf": 1} and "1 URL cut as traps" in size.sentence()


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [(["missing"], 1, "no folder"), (["."], 1, "no feed"), (["--shuffles", 0], 2, "--shuffles")],
)
def test_a_fault_gets_one_line(run, tmp_path, monkeypatch, arguments, code, cause):
    monkeypatch.chdir(tmp_path)
    actual, out, err = run(*arguments)
    assert (actual, out, err.count("\n")) == (code, "", 1) and cause in err


def test_a_damaged_feed_does_not_hide_the_others(run, tmp_path):
    write_feed(tmp_path / "good", [page("/")])
    (write_feed(tmp_path / "bad", [page("/")]) / LOG_NAME).write_text("neither gzip nor JSON\n")
    code, out, err = run(tmp_path, "--json")
    assert (code, len(json.loads(out))) == (1, 1) and "damaged at line 1" in err


def test_the_history_ends_with_the_feeds_own_estimate(feeds):
    feed = Feed.open(feeds / "part")
    stops = estimate_history(feed, points=6)
    assert [stop.fetched for stop in stops] == [10, 18, 33, 60, 110, 200]
    assert stops[-1].content_pages == summarize(feed).content_pages
