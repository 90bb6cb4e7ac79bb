import subprocess
import sys

import nbclient
import nbformat
import pytest

import sitemeasure
from tests.conftest import PROJECT
from tests.server import tree


def test_a_crawl_can_be_continued_estimated_and_planned_in_one_process(serve, tmp_path, capsys):
    server = serve(tree(60))
    part = sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path, max_pages=20)
    assert not part.complete and len(part.pages) == 20 and part.pages.orphan.isna().all()
    assert "waiting" in set(part.urls.outcome)

    whole = sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path)
    assert whole.complete and sitemeasure.open_feed(tmp_path).pages.equals(whole.pages)
    assert sitemeasure.estimate(whole).pages.estimate == 60
    assert sitemeasure.plan(whole, pages=1) == sitemeasure.plan(str(tmp_path), pages=1)
    assert sitemeasure.plan(whole, pages=1, cover="pages").covered == 60
    assert capsys.readouterr() == ("", "")


def test_faults_are_raised_with_their_cause(closed_port, tmp_path):
    with pytest.raises(sitemeasure.SitemeasureError, match="connection refused"):
        sitemeasure.crawl(f"http://127.0.0.1:{closed_port}", feeds=tmp_path)
    with pytest.raises(ValueError, match="Did you mean max_pages"):
        sitemeasure.crawl("site.test", max_page=3)
    with pytest.raises(sitemeasure.SitemeasureError, match="holds no feed"):
        sitemeasure.open_feed(tmp_path)


def run_notebook(notebook, folder):
    nbclient.execute(notebook, cwd=folder, timeout=240, kernel_name="python3")
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_it_crawls_twice_inside_jupyter(serve, tmp_path):
    cells = [
        f"import sitemeasure; len(sitemeasure.crawl('{serve(tree(size)).origin}', rate=0).pages)"
        for size in (12, 7)
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    assert [each.data["text/plain"] for each in run_notebook(notebook, tmp_path)] == ["12", "7"]


@pytest.mark.parametrize("name", ["table1", "table2"])
def test_the_notebooks_run_and_plot(name, tmp_path):
    outputs = run_notebook(nbformat.read(PROJECT / f"notebooks/{name}.ipynb", 4), tmp_path)
    assert any("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize("theirs", ["analysis.py", "analysis/__init__.py"])
@pytest.mark.parametrize("imports", ["analysis, sitemeasure", "sitemeasure, analysis"])
def test_it_lives_beside_an_analysis_module_of_the_user(serve, tmp_path, theirs, imports):
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_text("OWNER = 'user'")
    (tmp_path / "script.py").write_text(
        f"import {imports}\n"
        f"feed = sitemeasure.crawl('{serve(tree(9)).origin}', rate=0)\n"
        "size, plan = sitemeasure.estimate(feed), sitemeasure.plan(feed, pages=1, cover='pages')\n"
        "print(analysis.OWNER, len(feed.pages), size.pages.low, plan.covered)"
    )
    ran = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (ran.stdout, ran.stderr) == ("user 9 9 9\n", "")


def test_an_unfinished_crawl_with_a_depth_limit_gives_only_what_it_saw(serve, tmp_path):
    feed = sitemeasure.crawl(
        serve(tree(4000)).origin, rate=0, feeds=tmp_path, depth=3, max_pages=99
    )
    pages = sitemeasure.estimate(feed).pages
    assert (pages.low, pages.high) == (99, None)
