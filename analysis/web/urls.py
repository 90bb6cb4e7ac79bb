"""URLs as a browser reads them, in one spelling each."""

import re
from urllib.parse import quote

from ada_url import join_url

REDACTED = "REDACTED"  # stands for a secret that a server has echoed

_WEB_URL = re.compile(r"(https?)://(?:[^/@]*@)?([^/]*)(.*)", re.DOTALL)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)
_VISITOR_PARAMETER = re.compile(
    r"(?:utm_\w+|gclid|fbclid|msclkid|mc_[ce]id|_ga|_gl"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=.*)?"
    # These also name real things, such as a conference's session 12.
    r"|(?:sid|sessid|session_?id)=[0-9a-z]{20,}"
    rf"|[^=]*=(?-i:{REDACTED})",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNENCODABLE = re.compile(rb"&#(\d+);")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)
_ASCII = "".join(map(chr, range(128)))


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """The absolute URL without its fragment, or None if the href cannot be parsed."""
    if not href.isascii() and not encoding.startswith("utf"):
        # A browser writes the query in the page's own encoding (URL Standard, query state).
        path, mark, query = href.partition("?")
        encoded = query.partition("#")[0].encode(encoding, errors="xmlcharrefreplace")
        href = path + mark + quote(_UNENCODABLE.sub(rb"%26%23\1%3B", encoded), _ASCII)
    try:
        return join_url(base, href).partition("#")[0]
    except ValueError:
        return None


def with_route(url: str, route: str) -> str:
    """The URL with this hash route, such as `#/guide`, in place of its own."""
    return url.partition("#")[0] + (route and plain_escapes(join_url("http://a/", route)[9:]))


def split(url: str) -> tuple[str, str, str] | None:
    """The scheme, the host with its port, and the rest of a resolved http(s) URL."""
    match = _WEB_URL.fullmatch(url)
    return (match[1], match[2], match[3]) if match else None


def without_www(host: str) -> str:
    return host.removeprefix("www.")


def origin_of(url: str) -> str:
    return url[: url.index("/", len("https://"))]


def past_origin(url: str) -> str:
    """The path and the query."""
    return url[url.index("/", len("https://")) :]


def path_of(url: str) -> str:
    return past_origin(url).partition("?")[0]


def host_of(url: str) -> str:
    """With its port."""
    return origin_of(url).partition("://")[2]


def directory_of(url: str) -> str:
    path = url.partition("?")[0]
    return path[: path.rindex("/") + 1]


def host_name(host: str) -> str:
    """Without the port, and without the brackets of an IPv6 address."""
    return re.sub(r":\d+$", "", host).strip("[]")


def clean(path_and_query: str) -> str:
    """Drop what names the visitor and not the page. All else stays as written, in its order."""
    path, mark, query = path_and_query.partition("?")
    if ";" in path:
        path = _PATH_SESSION.sub("", path)
    path = plain_escapes(path)
    if query:
        kept = [part for part in query.split("&") if not _VISITOR_PARAMETER.fullmatch(part)]
        mark, query = "?" * bool(kept), "&".join(kept)
    return path + mark + query


def plain_escapes(text: str) -> str:
    """RFC 3986, 6.2.2: %7e, %7E and ~ are the same."""
    return _ESCAPE.sub(_plain_escape, text) if "%" in text else text


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()
