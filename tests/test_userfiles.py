import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import userfiles
from analysis.errors import UsageError
from analysis.userfiles import read_list

SITES = ["www.a.org", "https://b.org/x/"]


@pytest.fixture
def read(tmp_path):
    def read(content, name="list.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_list(path)

    return read


@pytest.mark.parametrize("name", ["list.txt", "LIST.CSV"])
@pytest.mark.parametrize(
    "content",
    [
        "www.a.org\nhttps://b.org/x/",
        "\ufeffwww.a.org \r\n\r\n  https://b.org/x/\r\nwww.a.org\r\n",
        "www.a.org\rhttps://b.org/x/\r",
        "# Our sites, 2027\nwww.a.org  # the old one\nhttps://b.org/x/\n",
        'Sites to measure\n\nURL\n"www.a.org"\n"https://b.org/x/"\n',
        "www.a.org, https://b.org/x/",
        "www.a.org,\nhttps://b.org/x/\n",
        "name,url\nA,www.a.org\n,\nB,https://b.org/x/\n",
        "site,url\na.org,www.a.org\nb.org,https://b.org/x/\n",
        "www.a.org,A\nhttps://b.org/x/,B\n",
        'sep=;\nStudy;;\n#;Name;Site\n1;"A; b, c";www.a.org\n2;St.Andrews;https://b.org/x/\n',
        "Address\tType\tScore\nwww.a.org\ttext/html\t0.5\nhttps://b.org/x/\ttext/html\t1.5\n",
        "name;url\nUniversité;www.a.org\nKöln;https://b.org/x/\n".encode("cp1252"),
        "name\turl\r\nKöln\twww.a.org\r\nB\thttps://b.org/x/\r\n".encode("utf-16"),
        "street,url\n2 Rd Suite # 4,www.a.org\n# 1 High St,https://b.org/x/\n",
        "url,type\nwww.a.org,text/html\nhttps://b.org/x/,text/html; charset=utf-8\n",
        "www.a.org,text/html; charset=utf-8\nhttps://b.org/x/,text/html; charset=utf-8\n",
        "www.a.org;One, two\nhttps://b.org/x/;Three, four\n",
        "<?xml version='1.0'?><urlset><url><loc>www.a.org</loc></url>\n<url><loc>https://b.org/x/",
        'note,url\n"two\nlines",www.a.org\n,https://b.org/x/\n',
    ],
)
def test_a_list_reads_alike_however_it_was_saved(read, content, name):
    assert read(content, name).addresses == SITES


def test_commas_and_spaces_within_addresses_stay(read):
    urls = ["https://a.org/1,2.html", "https://a.org/3,4.html", "/p;v=1", "my page.html", "p?a=1,2"]
    assert read("\n".join(urls)).addresses == urls
    assert read("\n".join(urls[:2])).addresses == urls[:2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "lists no address"),
        ("a.org\nexampleorg\n", "line 2: exampleorg is no address"),
        ("a.org,b.org\nc.org,d.org\n", "columns 1 and 2"),
        ("alpha,test\nb.org\n", "line 1: alpha,test is no address"),
        ("A;http//a\nB;b org\nC;c.org\nD;d..org\n", "line 4: d..org is no address"),
        ("köln.test\na.org\n".encode("cp1252"), "line 1 is not UTF-8"),
        ("a.org\nhttp://bücher.de\n".encode("cp1252"), "line 2 is not UTF-8"),
        ('a.org,A\nb.org,"B\nc.org,C\n', "line 2: a quote is not closed"),
        ("<sitemapindex><sitemap><loc>http://a.org/1.xml</loc>", "only names other sitemaps"),
        ("<?xml version='1.0'?><Workbook>", "no sitemap"),
        (b"PK\x03\x04\x14\x00", "is a spreadsheet"),
        (b"\x89PNG\r\n\x1a\n\x00", "not UTF-8"),
    ],
)
def test_what_is_unclear_is_named(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


ANALYTICS = """\
# ----------
# Pages, 20270101-20270131
# ----------

Page,Pageviews
/a,"1,200"
(not set),7
/b,3
,"1,210"

Day Index,Pageviews
1/1/27,40
"""


@pytest.mark.parametrize(
    ("content", "addresses", "lines"),
    [
        (ANALYTICS, ["/a", "/b"], [7, 9, 11, 12]),
        ("name,url\nA,a.org\nB,-\nC,\nD,n/a\nE,#N/A\nF,f.org", ["a.org", "f.org"], [3, 4, 5, 6]),
        ("a.org\n-\nNew this year\nb.org\n", ["a.org", "b.org"], [2, 3]),
        ("alpha test\nb.org\n", ["b.org"], [1]),
        ("Alpha,alphatest\nBeta,b.org\n", ["b.org"], [1]),
        ("name,url\nA,a.org\nB, Inc.,b.org\nC,c.org\n", ["a.org", "c.org"], [3]),
        ("a.org, b.org\nc.org\nd.org\n", ["a.org", "c.org", "d.org"], [1]),
        ("# Ours\nURL\n\na.org\n# b.org\n", ["a.org"], []),
    ],
)
def test_each_row_that_is_not_read_is_named(read, content, addresses, lines):
    found = read(content, "list.csv")
    assert (found.addresses, [row.line for row in found.skipped]) == (addresses, lines)
    assert all(f"line {line} (" in found.notes[0] for line in lines)
    assert bool(found.notes) == bool(lines)


@pytest.mark.parametrize(
    "row",
    ["me:hunter2@b.org", "http://me:hunter2 @b.org", "me:a/hunter2@@b", "b org?token=hunter2"],
)
def test_no_message_holds_a_password(read, row):
    try:
        (message,) = read(f"a.org\n{row}\n").notes
    except UsageError as error:
        message = str(error)
    assert "line 2" in message
    assert "hunter2" not in message.partition("line 2")[2]


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(userfiles, "MAX_BYTES", 10)
    with pytest.raises(UsageError, match="over the limit"):
        read("a.org\n" * 3)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*'\n\r\t;,|"# /', "a.org", "url", "http://", "é"])).map("".join))
def test_any_text_gives_addresses_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed.csv"
    path.write_text(text)
    try:
        addresses = read_list(path).addresses
    except UsageError as error:
        assert str(path) in str(error)
    else:
        assert addresses and all(addresses)
