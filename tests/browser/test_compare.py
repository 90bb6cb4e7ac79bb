import pytest

import sitemeasure
from tests.browser.sites import app, views


@pytest.mark.parametrize("mark", ["", "/#"], ids=["paths", "hash routes"])
def test_an_app_that_answers_200_has_not_kept_every_page(serve, tmp_path, mark):
    (old := tmp_path / "old.txt").write_text(f"/\n{mark}/wa\n{mark}/removed\n")
    new = serve(app(views(mark[1:]), by_hash=bool(mark)))
    built = sitemeasure.compare(old, new.origin, rate=0, feeds=tmp_path)
    assert (built.kept, [page.url for page in built.lost]) == (2, [f"{mark}/removed"])
    unbuilt = sitemeasure.compare(old, new.origin, rate=0, feeds=tmp_path, render="never")
    assert (unbuilt.kept, unbuilt.lost, len(unbuilt.unchecked)) == (1, [], 2)
