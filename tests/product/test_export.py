import csv

import networkx as nx
import pandas as pd
import pytest

import sitemeasure
from analysis.export import tables
from sitemeasure.cli import main
from tests.feeds import ORIGIN, page, write_feed
from tests.product.conftest import HOSTILE
from tests.server import tree


def export(source, folder, file_format):
    assert main(["export", str(source), "-o", str(folder), "--format", file_format]) == 0
    return folder


def by_path(frame, column="url"):
    return frame.set_index(frame[column].str.replace(r"^http://[^/]+", "", regex=True))


def test_the_frames_describe_pages_urls_and_links(messy_feed):
    pages, urls, links = by_path(messy_feed.pages), by_path(messy_feed.urls), messy_feed.links
    assert len(pages) == 6
    assert pages.loc["/a", ["title", "depth", "links_in", "links_out"]].tolist() == [
        HOSTILE,
        1,
        2,
        2,
    ]
    assert pages.index[pages.orphan].tolist() == ["/orphan"]
    assert pages.duplicate_of.dropna().to_dict() == {"/copy": pages.url["/b"]}
    assert urls.loc["/gone", ["outcome", "status"]].tolist() == ["broken", 404]
    assert urls.loc["/private", "reason"] == "robots.txt"
    assert len(links) == 16 and links.internal.sum() == sitemeasure.estimate(messy_feed).links.low
    assert links.set_index("href").leads_to["old"] == pages.url["/b"]


def test_a_page_that_was_rendered_later_has_the_links_of_both_its_records(tmp_path):
    records = [page("/", "/served"), page("/served"), page("/", "/by-script")]
    write_feed(tmp_path, records, html={f"{ORIGIN}/": "<p>Home"})
    assert sitemeasure.open_feed(tmp_path).links.href.tolist() == ["/served", "/by-script"]


@pytest.mark.parametrize("batch_rows", [2, 1000])
def test_parquet_holds_the_same_tables(messy_feed, tmp_path, monkeypatch, batch_rows):
    frames = {name: getattr(messy_feed, name) for name in tables.TABLES}
    monkeypatch.setattr(tables, "_BATCH_ROWS", batch_rows)
    export(messy_feed.path, tmp_path, "parquet")
    for name, frame in frames.items():
        stored = pd.read_parquet(tmp_path / f"{name}.parquet").drop(columns="site")
        pd.testing.assert_frame_equal(stored.astype(frame.dtypes), frame)


def test_no_csv_cell_is_a_formula(messy_feed, tmp_path):
    export(messy_feed.path, tmp_path, "csv")
    for name, column in [("pages", "title"), ("links", "text")]:
        with (tmp_path / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        assert f"'{HOSTILE}" in [row[column] for row in rows]
        assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert len(pd.read_csv(tmp_path / "links.csv")) == len(messy_feed.links)


def test_graphml_holds_each_site_with_its_weighted_links(serve, tmp_path):
    feeds = [
        sitemeasure.crawl(serve(tree(size)).origin, rate=0, feeds=tmp_path / "feeds")
        for size in (7, 1)
    ]
    graph = nx.read_graphml(export(tmp_path / "feeds", tmp_path, "graphml") / "graph.graphml")
    graph = nx.relabel_nodes(graph, dict(graph.nodes(data="label")))
    links = pd.concat(feed.links for feed in feeds)
    assert len(graph) == 8
    assert nx.get_edge_attributes(graph, "weight") == dict(links.value_counts(["source", "target"]))


def test_graphml_keeps_a_hostile_title_as_text(messy_feed, tmp_path):
    graph = nx.read_graphml(export(messy_feed.path, tmp_path, "graphml") / "graph.graphml")
    assert any(HOSTILE[:60] in (title or "") for _, title in graph.nodes(data="title"))


def test_a_failed_export_leaves_the_earlier_one(messy_feed, tmp_path, capsys):
    folder = export(messy_feed.path, tmp_path / "out", "csv")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    feeds = tmp_path / "feeds"
    (feeds / "z-damaged").mkdir(parents=True)
    (feeds / "z-damaged/log.jsonl").touch()
    (feeds / "a-whole").symlink_to(messy_feed.path)
    assert main(["export", str(feeds), "-o", str(folder)]) == 1
    assert "manifest.json is missing" in capsys.readouterr().err
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
