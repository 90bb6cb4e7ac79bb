"""Crawl a web site, estimate its size and plan its audit. docs/api.md has examples."""

from typing import TYPE_CHECKING, Any

from sitemeasure.namesake import claim_analysis_modules

if TYPE_CHECKING:
    from sitemeasure.api import (
        Check,
        Comparison,
        Plan,
        SiteFeed,
        SitemeasureError,
        SiteSize,
        audit,
        check,
        compare,
        crawl,
        estimate,
        open_feed,
        plan,
    )

__version__ = "0.2.0"
__all__ = [
    "Check",
    "Comparison",
    "Plan",
    "SiteFeed",
    "SiteSize",
    "SitemeasureError",
    "audit",
    "check",
    "compare",
    "crawl",
    "estimate",
    "open_feed",
    "plan",
]

claim_analysis_modules()


def __getattr__(name: str) -> Any:
    """The API loads on first use: the commands import this package too."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sitemeasure import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
