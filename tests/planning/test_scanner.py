import random

import pytest
from turbohtml import TokenType, tokenize

from analysis.planning.scanner import NO_BREAK_SPACE, TEXT, scan

SPLIT_PIECES = """<a </a <P href= class= ID= title= data-x= for= http:// %2F <!-- --> --!> <!DOCTYPE
    <script <script> <script/> </script> </SCRIPT <style> </style <title> </title> <textarea>
    </textarea> <svg/> <noscript> </noscript> <b> &amp"""
PIECES = [*"<<<>>>//  \n\r\t\0==\"\"''!?-&#%;:`é\xa0ab", *SPLIT_PIECES.split()]


def tags(html):
    return [
        (token.tag, token.type is TokenType.END_TAG, token.self_closing, [*dict(token.attrs)])
        for token in tokenize(html)
        if token.tag
    ]


def outlines(html):
    scanned = scan(html.encode())
    texts = {TEXT: "text", NO_BREAK_SPACE: "space"}
    return [texts.get(token) or scanned.outlines[token].decode() for token in scanned.tokens]


@pytest.mark.parametrize("seed", range(4))
def test_tags_are_those_of_the_tokenizer(seed):
    rng = random.Random(seed)
    for _ in range(3000):
        html = "".join(rng.choices(rng.sample(PIECES, 24), k=rng.randrange(60)))
        assert [tag for outline in outlines(html) for tag in tags(outline)] == tags(html), html


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            '<a class="next big" href="https://a.test/2#b" title="More" rel=next>',
            ['<a class="next" href="https://x" title="x" rel=next>'],
        ),
        ("<a href=/a><a href='#a'>", ["<a href=x>", "<a href='#x'>"]),
        ('<a href="a b" id="" title=" ">', ['<a href="a b" id="" title=" ">']),
        (
            "<p> \n<p>a b<p>\xa0<p>&nbsp;",
            ["<p>", "<p>", "text", "<p>", "space", "<p>", "&nbsp;", "space"],
        ),
        (
            "<svg><title/><g></svg><title/><g>",
            ["<svg>", "<title/>", "<g>", "</svg>", "<title/>", "text"],
        ),
        ("1 < 2<plaintext><p>", ["text", "<", "text", "<plaintext>", "text"]),
    ],
)
def test_an_outline_keeps_what_is_no_content(html, expected):
    assert outlines(html) == expected


def test_ids_titles_and_styles_are_noted_in_full():
    html = b"<TITLE>a<b></title><style>p{}</style><label ID=c for='d e'><svg><title>f</title>"
    assert scan(html).values == [b"title=a<b>", b"style=p{}", b"id=c", b"for=d e"]


@pytest.mark.parametrize("piece", ["<", "&a", "<a id=b>", "<title></title>", "<\xa0a", "<!>"])
def test_the_buffers_hold_the_densest_pages(piece):
    assert outlines(piece * 1000) == outlines(piece) * 1000
