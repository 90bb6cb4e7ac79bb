"""Sketching pages, grouping them by template, and naming the groups."""

import random
from collections import defaultdict

import pytest
import turbohtml

from analysis.types.live import TemplateKeys
from analysis.types.patterns import common_pattern
from analysis.types.sketch import sketch_markup, split_sketch
from analysis.types.templates import MOST_TYPES, OTHER_PAGES, find_templates

COMMENTS = "".join(f"<div class='comment-{part}'></div>" for part in "abcdefgh")


def boxes(*names):
    return "".join(f"<div class='{name}'></div>" for name in names)


def sketch(main, body=""):
    chrome = "<header class=top><nav id=menu></nav></header>"
    return sketch_markup(turbohtml.parse(f"<body class='{body}'>{chrome}<main>{main}</main>"))


def word(number):
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:04}")


def shop(products=60):
    """URL: sketch. Half of the products have comments, and each page has a class of its own."""
    pages = {"/": sketch(boxes("hero", "offers", "brands", "news", "video", "quote"))}
    for n in range(products):
        own = boxes("price", "gallery", "cart", f"sku-{word(n)}")
        pages[f"/product/{word(n)}/"] = sketch(own + COMMENTS * (n % 2))
    for n in range(20):
        pages[f"/aisle/{word(n // 2)}/" + "page/2/" * (n % 2)] = sketch(boxes("grid", "filters"))
    for n in range(8):
        pages[f"/help/{word(n)}/"] = sketch(boxes("question", "answer"))
    return pages


def types_of(pages, titles=None):
    found = find_templates(list(pages), list(pages.values()), titles)
    urls = defaultdict(set)
    for url, index in zip(pages, found.template_of, strict=True):
        urls[found.templates[index].name].add(url)
    return dict(urls)


@pytest.mark.parametrize("products", [60, 5000])  # fewer than the sample, and more
def test_optional_blocks_and_stray_classes_split_no_type(products):
    types = types_of(shop(products))
    assert {name: len(urls) for name, urls in types.items()} == {
        "product pages": products,
        "aisle lists": 20,
        "help pages": 8,
        "home page": 1,
    }


def test_the_order_of_the_pages_plays_no_part():
    pages = list(shop(2500).items())
    shuffled = random.Random(0).sample(pages, len(pages))
    assert types_of(dict(shuffled)) == types_of(dict(pages))


def test_templates_are_told_apart_under_the_same_urls():
    kinds = [boxes("venue", "date"), boxes("portrait", "role")]
    pages = {f"/node/{n}": sketch(kinds[n % 2]) for n in range(40)}
    titles = [f"{['Event', 'Staff'][n % 2]}: {word(n)} | Example" for n in range(40)]
    assert types_of(pages, titles) == {
        "“Event” pages": {f"/node/{n}" for n in range(0, 40, 2)},
        "“Staff” pages": {f"/node/{n}" for n in range(1, 40, 2)},
    }


def test_a_type_that_the_body_states_decides_and_names():
    bodies = ["single single-case-study", "page-node node-type-person", "archive tag"]
    pages = {f"/{word(n)}": sketch(boxes("text"), bodies[n % 3]) for n in range(30)}
    assert {name: len(urls) for name, urls in types_of(pages).items()} == {
        "case studies": 10,
        "people": 10,
        "tag lists": 10,
    }


def test_a_body_class_that_repeats_the_url_makes_no_type():
    pages = {
        f"/category/{name}/page/{n}/": sketch(boxes("list"), f"archive category category-{name}")
        for name in ("news", "sport", "arts")
        for n in range(2, 20)
    }
    assert list(types_of(pages)) == ["category lists"]


def test_schema_org_names_a_type():
    data = '<script type="application/ld+json">[{"@type":"WebSite"},{"@type":"Recipe"}]</script>'
    assert list(types_of({f"/{word(n)}": sketch(data) for n in range(5)})) == ["recipes"]


def test_the_smallest_types_are_pooled_and_names_are_distinct():
    pages = {
        f"/{word(kind)}-{n}": sketch(boxes(*(f"{word(kind)}-{part}" for part in "abcd")))
        for kind in range(40)
        for n in range(5)
    }
    types = types_of(pages)
    assert len(types) == MOST_TYPES
    assert len(types[OTHER_PAGES]) == 5 * (40 - MOST_TYPES + 1)


@pytest.mark.parametrize("sketches", [[], [b""], [b""] * 3, [sketch("")] * 3])
def test_pages_with_nothing_to_tell_them_apart_are_one_type(sketches):
    found = find_templates([f"/{word(n)}" for n in range(len(sketches))], sketches)
    assert found.template_of.tolist() == [0] * len(sketches)


def test_a_sketch_is_small_whatever_the_page_and_leaves_it_unchanged():
    classes = " ".join(map(word, range(3000)))
    document = turbohtml.parse(f"<body class='{'x' * 9999} {classes}'>{boxes(*classes.split())}")
    before = document.html
    made = sketch_markup(document)
    assert len(made) < 1000
    assert split_sketch(made)[0][0] == ".aaaa"
    assert document.html == before


@pytest.mark.parametrize(
    ("urls", "pattern"),
    [
        (["/2023/05/one/", "/2024/11/two/"], "/YYYY/N/…/"),
        (["/", "/page/2/", "/page/3/"], "/page/N/"),
        (["/tag/a/", "/tag/b/", "/tag/b/page/2/", "/tag/b/page/3/", "/tag/b/page/4/"], "/tag/…/"),
        (["/w.php?title=Talk:A&id=1", "/w.php?title=Talk:B&id=2"], "/w.php?title=Talk:…&id=N"),
        (["/docs/a.html", "/docs/b/c.html", "/docs/d/e/f.html"], "/docs/…"),
        (["/caf%C3%A9/sql-select.html", "/caf%C3%A9/sql-drop.html"], "/café/sql-….html"),
    ],
)
def test_patterns(urls, pattern):
    assert common_pattern([f"https://example.org{url}" for url in urls]) == pattern


def test_live_keys_follow_the_templates():
    keys, by_folder = TemplateKeys(), defaultdict(set)
    for url, made in shop().items():
        by_folder[url.split("/")[1]].add(keys.key_of(url, made))
    assert sorted(map(sorted, by_folder.values())) == [[0], [1], [2], [3]]


def test_a_lone_page_does_not_join_small_types_into_one():
    sizes = {
        "list": 80,
        "news": 13,
        "about": 10,
        "people": 6,
        "courses": 5,
        "research": 5,
        "library": 3,
    }
    pages = {f"/{name}/{word(n)}": name for name, size in sizes.items() for n in range(size)}
    pages["/"] = "front"
    found = find_templates(list(pages), [sketch(boxes(name)) for name in pages.values()])
    assert len(found.templates) == len(sizes) + 1
