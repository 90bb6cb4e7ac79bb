import random

import pytest

from analysis.planning.patterns import page
from analysis.planning.patterns.site import read_patterns
from analysis.planning.planner import make_plan
from analysis.planning.sources import Source


def patterns(html, ignored=frozenset()):
    return set(read_patterns(Source.of_html("site", {"page": html}), ignored).names)


@pytest.mark.parametrize(
    ("plain", "other", "pattern"),
    [
        ("<ul><li></ul>", "<ul><p></ul>", "ul > p"),
        ("<dl><dt>a<dd>b</dl>", "<dl><dt>a</dl>", "dl: dt then end"),
        ("<b><img></b>", "<a><b><img></b></a>", "img within a"),
        ("<p>a</p>", "<p> </p>", "p empty"),
        ("<h1>a</h1><h2>b</h2>", "<h1>a</h1><h3>b</h3>", "h3 after h1"),
        ("<b><i></i></b>", "<b><i></b>", "i open at </b>"),
        ("<svg><g/></svg>", "<svg><g/></svg><div/>", "div open at the end"),
        ("<p>a</p>", "<p><div></div></p>", "invalid HTML: </p> without a start"),
        ("<p id=a><p id=b>", "<p id=a><p id=a>", "invalid HTML: id repeated"),
        (
            "<label for=a><input id=a>",
            "<label for=a><input id=b>",
            "invalid HTML: [for] naming no id",
        ),
        (
            "<table><tr><td colspan=2><tr><td><td></table>",
            "<table><tr><td><tr><td><td></table>",
            "table with rows of different widths",
        ),
        ("<img src=a alt=b>", "<img src=a>", "img named by src"),
        ("<img alt=b>", "<img alt=''>", "img[alt] empty"),
        ("<img width=5>", "<img width=5%>", "img[width] like 1%"),
        ("<a href=/a>", "<a href='/a b'>", "a[href] with white space"),
        ("<a href=/a>", "<a href=mailto:a>", "a[href] starting mailto:"),
        ("<input type=text>", "<input type=DATE>", "input[type=date]"),
        ("<p aria-hidden=false>", "<p aria-hidden=true>", "p[aria-hidden=true]"),
        ("<p class=text>", "<p class='card wide'>", "p.card in #document"),
        ("<p style='top:0'>", "<p style='top:0; color:red'>", "CSS color:"),
        ("<style></style>", "<style>h2 a {top:0}</style>", "CSS h2 a {}"),
        ("<p><img alt=''>", "<p><img class='a b'>", "an image without alt text: img.a in p"),
        ("<p><a href=a><img alt=b></a>", "<p><a href=a><img></a>", "a link without text: a in p"),
        ("<td><h2>a</h2>", "<td><h2>&nbsp;</h2>", "an empty heading: h2 in td"),
        (
            "<div><h1>a</h1></div><div><h2>b</h2></div>",
            "<div><h1>a</h1></div><div><h3>b</h3></div>",
            "a skipped heading level: h3 in div",
        ),
        ("<b><ul><li>a</ul>", "<b><ul>a</ul>", "a list with the wrong children: ul in b"),
        ("<ul><li>a</ul>", "<div><li>a</div>", "a list item outside a list: li in div"),
        (
            "<main><div><nav>a</nav><p>b</p></div></main>",
            "<div><nav>a</nav><p>b</p></div>",
            "content outside landmarks: p in div",
        ),
        ("<form><input name=q>", "<form><input name=q><select name=in>", "a form with in, q"),
        ("<p title=a>", "<p title=a title=b>", "invalid HTML: attribute repeated"),
        (
            "<p id='a' dir='b'>",
            "<p id='a'dir='b'>",
            "invalid HTML: attributes without space between",
        ),
        ("a &amp; b", "a &amp b", "reference like &x"),
        ("a", "a\x85", "invalid HTML: a character of Unicode category Cc"),
    ],
)
def test_a_difference_in_markup_is_a_pattern(plain, other, pattern):
    assert pattern in patterns(other) - patterns(plain)


@pytest.mark.parametrize(
    "template",
    [
        "<p title='{0}'>{0}</p><a href='/{0}' id='{0}'>{0}</a>",
        "<p class='post-{1} tag-{0}' data-{0}='x' aria-controls='{0}'>",
        "<meta content='a ' {0} b'>",
        "<style>.post-{1} {{color: {0}}}</style>",
    ],
)
def test_a_difference_in_content_is_none(template):
    assert patterns(template.format("apple", 1)) == patterns(template.format("pear", 234))


@pytest.mark.parametrize(
    "html",
    [
        "<script>a = '<div><img>' + '<div>'</script>",
        "<!-- <div><img><div> -->",
        "<p title='<div><img>'>",
        "<textarea><div><img></textarea>",
        "<script>" + "<div><img>" * 5_000,
    ],
    ids=lambda html: html[:12],
)
def test_text_that_looks_like_tags_shows_no_element(html):
    assert not {"div", "img"} & patterns(html)


SOUP = (
    "<div> </div> <div/> <p> </p> <li> <ul> </ul> <h1> <h3> </h3> <img> text <!-- --> <td> <tr> <a"
)


@pytest.mark.parametrize("seed", range(5))
def test_the_caches_do_not_change_a_page(seed):
    def named(reader, html):
        found, cost, _ = reader.read(html)
        return {pattern for pattern, number in reader.numbers.items() if number in found}, cost

    rng, shared = random.Random(seed), page.PageReader(frozenset())
    for _ in range(200):
        html = " ".join(rng.choices(SOUP.split(), k=rng.randrange(30)))
        assert named(shared, html) == named(page.PageReader(frozenset()), html)


@pytest.mark.parametrize(
    ("valid", "invalid", "what"),
    [
        ("<ul><li>a</li><script></script></ul>", "<ul><p>a</p></ul>", "p in ul"),
        ("<a href=a><div>b</div></a>", "<span><div>b</div></span>", "div in span"),
        ("<p><my-card></my-card><svg><g/></svg>", "<p><card></card>", "card in p"),
        ("<a href=a><b>c</b></a>", "<a href=a><b><a href=d>c</a></b></a>", "a in a"),
        ("<p><s>a</s>", "<p><strike>a</strike>", "obsolete strike"),
        ("<p><a href=' /a?b[]=%20#c'></a>", "<p><a href='/a|b'></a>", "value of a[href]"),
        ("<p><img src=a width=5>", "<p><img src=a width=5px>", "value of img[width]"),
        ("<p><a href=a target=_blank></a>", "<p><a href=a target=_new></a>", "value of a[target]"),
        ("<h1>a</h1><h2>b</h2>", "<h1>a</h1><h4>b</h4>", "h4 after h1"),
    ],
)
def test_what_the_standard_forbids_is_named_so(valid, invalid, what):
    assert f"invalid HTML: {what}" in patterns(f"<body>{invalid}</body>")
    assert "invalid HTML" not in str(patterns(f"<body>{valid}</body>"))


def test_tags_that_may_be_left_out_are_no_invalid_html():
    html = "<html><head><title>a</title><p>b<table><caption>c<tr><td>d</table><ul><li>e</ul>"
    assert "invalid HTML" not in str(patterns(html))


def test_an_address_in_angle_brackets_is_not_repeated():
    assert "someone" not in str(patterns("<p>Write to <someone@example.org></p>"))


def test_ignored_tags_show_nothing():
    assert patterns("<p><b id=x>a</b></p>", frozenset({"b", "/b"})) == patterns("<p>a</p>")


def test_deep_nesting_is_no_recursion():
    assert "div open at the end" in patterns("<div>" * 20_000 + "</span>" * 20_000)


def test_rare_markup_is_chosen_over_more_of_the_same():
    site = {
        f"news/{number}.html": "<h1>News</h1>" + "<p>text</p>" * number for number in range(2, 9)
    }
    site["form.html"] = "<form><label>Name <input type=text></label></form>"
    site["table.html"] = "<table><tr><th scope=col>Week</th></tr></table>"
    source = Source.of_html("site", site)
    plan = make_plan(source, pages=3, cover="patterns")
    picks = {pick.url: pick for pick in plan.selected}
    assert set(picks) == {"form.html", "table.html", "news/2.html"}
    assert (plan.covered, plan.uncovered, plan.optimal) == (plan.total, (), True)
    assert "input[type=text]" in picks["form.html"].patterns
    assert picks["news/2.html"].stands_for == tuple(f"news/{n}.html" for n in range(3, 9))
    assert plan.site_cost == make_plan(source, pages=3).site_cost

    fewer = make_plan(source, pages=1, cover="patterns", checked="news/5.html")
    assert [pick.url for pick in fewer.selected] == ["form.html"]
    assert "table" in fewer.uncovered
