"""What a site sends may be refused with a reason, and never ends a crawl."""

import gzip

from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.feed.records import LinkKind
from analysis.web.reading import Job
from analysis.web.responses import XHTML, Answer, BadResponse
from analysis.web.robots import RobotsTxt
from analysis.web.site import Site
from analysis.web.sitemaps import parse_sitemap
from sitemeasure.policy.traps.families import family_of

HOME = "http://site.test/a/b.html"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def made_of(*pieces):
    piece = st.sampled_from([each.encode() for each in pieces]) | st.binary(max_size=3)
    return st.lists(piece, max_size=25).map(b"".join)


@seeded
@given(
    made_of(
        *["<a href=", "<base href=", "<frame src=", "<meta http-equiv=refresh content=", "<title>"],
        *[
            "<link rel=canonical href=",
            "<meta charset=",
            "utf-16",
            "hz",
            "0;url=",
            ">",
            "'",
            "</a>",
        ],
        *["http:", "//", "www.", "site.test", "[", "@", ":", "/", "..", "?", "#", "%", "%2e", "\\"],
        *["&#0;", "&#xD800;", ";jsessionid=", "utm_a=", "&", "12", "é", " "],
    ),
    st.sampled_from(
        ["", "text/html; charset=shift_jis", "text/html; charset=utf-7", "x;charset=hex", XHTML]
    ),
)
def test_any_page_gives_links_in_their_one_spelling(body, content_type):
    site = Site(HOME, HOME, "/", subdomains=False)
    answer = Answer(HOME, 200, {"content-type": [content_type]}, b"<p>" + body)
    page = Job(HOME, answer).run(site).row
    assert all((link.target is None) == (link.kind is LinkKind.INVALID) for link in page.links)
    for target in page.site_targets():
        assert target.startswith("http://site.test/") and target.isascii()
        assert site.locate(target) == (target, LinkKind.SITE)
        family_of(target, [HOME, target])


@seeded
@given(
    made_of(
        *[
            "<urlset>",
            "<sitemapindex>",
            "<url>",
            "<loc>",
            "</loc>",
            "</url>",
            "http://a/",
            "&",
            "\n",
        ],
        *["<![CDATA[", "]]>", "<?xml encoding='utf-16'?>", "<!DOCTYPE a [<!ENTITY b 'c'>]>", "&b;"],
    ),
    st.sampled_from([bytes, gzip.compress, lambda body: gzip.compress(body)[:-5]]),
)
def test_any_sitemap_gives_addresses_or_a_reason(body, pack):
    try:
        entries, sitemaps = parse_sitemap(pack(body))
    except BadResponse as refusal:
        assert str(refusal)
    else:
        assert all(address == address.strip() != "" for address in [*entries, *sitemaps])


@seeded
@given(
    made_of(
        *["User-agent:", "Disallow:", "Allow:", "Crawl-delay:", "Sitemap:", "\n", "\r", "#", " "],
        *["*", "$", "/", "a", "%", "%2A", "é", "1", ".", "9" * 400, "\nUser-agent: *\n"],
    )
)
def test_any_robots_txt_gives_rules(body):
    robots = RobotsTxt.parse(body, "sitemeasure")
    assert 0 <= robots.crawl_delay < float("inf")
    assert robots.allows("/a") or any(not rule.allows for rule in robots.rules)


def test_a_long_run_in_robots_txt_is_read_in_one_pass():
    """A pattern that backtracks would take hours."""
    body = b"User-agent: *\nCrawl-delay: " + b"1" * 10**6 + b"x"
    assert RobotsTxt.parse(body, "sitemeasure").crawl_delay == 0
