import pytest

from analysis.size.spelling import renumber, spell
from tests.feeds import ORIGIN


@pytest.mark.parametrize(
    ("one", "other", "levels_shared"),
    [
        ("/blog/2023/a-title/", "/blog/2024/a-title/", 4),
        ("/blog/2023/a-title/", "/blog/2024/another/", 3),
        ("/docs/api/one.html", "/docs/guide/two.html", 2),
        ("/docs/one.html", "/news/two.html", 1),
        ("/view.php?id=1", "/list.php?id=1", 1),
        ("/docs/one.html", "/docs/one.pdf", 0),
        ("/docs/one", "/docs/one?print=1", 0),
        ("/docs/one", "/docs/1", 0),
        ("/wiki/Title", "/wiki/Title:_A_Sequel", 4),
    ],
)
def test_urls_share_their_groups_from_coarse_to_fine(one, other, levels_shared):
    shared = [a == b for a, b in zip(spell(ORIGIN + one)[0], spell(ORIGIN + other)[0], strict=True)]
    assert shared == [level < levels_shared for level in range(4)]


@pytest.mark.parametrize(
    ("path", "hint", "expected"),
    [
        ("/a/Report.PDF", "file", True),
        ("/talk.mp4", "file", True),
        ("/view.php?name=a.pdf", "file", False),
        ("/tag/x/page/12/", "paging", True),
        ("/forum.php?f=3&start=50", "paging", True),
        ("/homepage-2", "paging", False),
        ("/guide/index.html", "folder", True),
        ("/site-map", "listing", True),
        ("/w?title=Special:Log&page=10%25+off", "paging", False),
    ],
)
def test_hints(path, hint, expected):
    assert getattr(spell(ORIGIN + path)[1], hint) is expected


def test_a_series_differs_in_its_last_number_alone():
    paths = ["/2023/page/2", "/2023/page/31", "/2024/page/2", "/about", "/id/" + "9" * 30]
    series, numbers = zip(*(spell(ORIGIN + path)[2:4] for path in paths), strict=True)
    assert series[0] == series[1] != series[2]
    assert numbers == (2, 31, 2, -1, -1)


@pytest.mark.parametrize(
    ("path", "further", "expected"),
    [
        ("/blog/page7/", 100, "/blog/page107/"),
        ("/list?page=2&per_page=24&f=3", 9, "/list?page=11&per_page=24&f=3"),
        ("/list?per_page=24&p=2&f=3", 1, "/list?per_page=24&p=3&f=3"),
        ("/mail/000123.html", 1000, "/mail/001123.html"),
        ("/news/2024/02/28/", 2, "/news/2024/03/01/"),
        ("/day?d=2023-12-31", 1, "/day?d=2024-01-01"),
        ("/news/2024/13/28/", 2, "/news/2024/13/30/"),
        ("/#/list?page=2", 1, "/#/list?page=3"),
        ("/item/3", -4, None),
    ],
)
def test_renumbering_changes_the_page_number_or_date_alone(path, further, expected):
    url = ORIGIN + path
    assert renumber(url, spell(url).number + further) == (expected and ORIGIN + expected)
