import random

import pytest

from analysis.errors import SitemeasureError
from analysis.planning import containment, tags
from analysis.planning.sources import Source
from tests.planning.brute_force import cost_of, random_site, related, tags_of


def relation_of(site):
    return next(containment.read_containment(Source.of_html("site", site), [frozenset()]))


def assert_equals_brute_force(site):
    relation = relation_of(site)
    sequences = [tags_of(site[relation.urls[page]]) for page in relation.representatives]
    assert [tags_of(site[url]) for url in relation.urls] == [sequences[c] for c in relation.classes]
    contained = [[p for p, each in enumerate(sequences) if related(each, q)] for q in sequences]
    assert [relation.covers.members(q).tolist() for q in range(len(sequences))] == contained
    inner = {p for q, row in enumerate(contained) for p in row if p != q}
    assert set(relation.sinks) == set(range(len(sequences))) - inner
    assert relation.costs.tolist() == [cost_of(site[url]) for url in relation.urls]


@pytest.mark.parametrize("seed", range(12))
def test_random_sites(seed):
    assert_equals_brute_force(random_site(random.Random(seed), pages=200, longest=4 + seed))


@pytest.mark.parametrize("seed", range(3))
def test_more_names_and_counts_than_the_filter_tells_apart(seed):
    rng = random.Random(seed)
    whole = [f"<{rng.choice(['', '/'])}t{rng.randrange(90)}>" for _ in range(200)]
    site = {}
    for number in range(150):
        whole = [tag for tag in whole if rng.random() < 0.99]
        some = [tag for tag in whole if rng.random() < 0.995]
        site[f"{number:03}"] = "".join(some) + "<br>" * (150 - number + rng.randrange(3))
    assert_equals_brute_force(site)


def test_an_unclosed_tag_is_not_contained_in_a_page_that_closes_it():
    site = {"open": "<p>", "closed": "<p></p>", "twice": "<p><p>", "end": "</p>"}
    assert relation_of(site).pairs() == [("end", "closed"), ("open", "twice")]


def test_the_cheapest_of_equal_pages_stands_for_them():
    relation = relation_of({"a": "<p x=1 y=2>", "b": "<P>", "c": "<p x=1>"})
    assert relation.representatives[relation.sinks].tolist() == [1]
    assert relation.weights.tolist() == [3]


@pytest.mark.parametrize(
    ("html", "count", "cost"),
    [
        ("<P>one<P>two", 2, 2),
        ("<br/><BR>", 2, 2),
        ("<td>no table is implied", 1, 1),
        ("<!DOCTYPE html><!-- <p> --><?xml?>", 0, 0),
        ("<script>if (a<b) write('<p>')</script>", 2, 2),
        ("<title><b></title><b>", 3, 3),
        ("<input disabled value='a > b'>", 1, 3),
        ("1 < 2 &lt;p&gt; <p", 0, 0),
        ("</html><a href=x>", 2, 3),
        ("<textarea></textarea x></textarea>", 3, 4),
    ],
)
def test_tags_count_as_written(html, count, cost):
    reader = tags.TagReader()
    for _ in "new", "remembered":
        read = reader.read(html)
        assert (len(read.codes), read.costs.sum()) == (count, cost)


def test_too_many_tag_names_are_refused():
    with pytest.raises(SitemeasureError, match="limit of 32,768 tag names"):
        relation_of({"a": "".join(f"<t{number}>" for number in range(2**15 + 1))})


def test_too_many_sequences_are_refused(monkeypatch):
    monkeypatch.setattr(containment, "MAX_CLASSES", 2)
    assert len(relation_of({"a": "<a>", "b": "<b>", "c": "<b>"}).sinks) == 2
    with pytest.raises(SitemeasureError, match="limit of 2 different tag sequences"):
        relation_of({"a": "<a>", "b": "<b>", "c": "<i>"})
