"""Laying the report out as one HTML file that needs no other, and runs no script."""

from base64 import b64encode
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined

from analysis.output import counted, printable
from analysis.report.site import SiteDescription
from analysis.web.urls import origin_of

_LONGEST_TEXT = 160
_LONGEST_HREF = 600


def render_report(sites: list[SiteDescription]) -> str:
    environment = Environment(
        loader=PackageLoader("analysis.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
        "counted": counted,
        "short": _short,
        "path": _path,
        "base64": lambda content: b64encode(content).decode(),
    }
    environment.tests["linkable"] = _is_linkable
    return environment.get_template("report.html").render(sites=sites)


def _short(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…")


def _path(url: str, home: str) -> str:
    """A URL as a reader likes it: unescaped, and without the site's own origin."""
    origin = origin_of(home)
    return _short(unquote(url[len(origin) :] if url.startswith(f"{origin}/") else url))


def _is_linkable(url: str) -> bool:
    return url.startswith(("http://", "https://")) and len(url) <= _LONGEST_HREF
