import os

import pytest

from sitemeasure.browser.chromium import NoBrowser, find_chromium
from tests.crawling.conftest import authority, crawl  # noqa: F401


@pytest.fixture(autouse=True)
def _chromium():
    try:
        find_chromium()
    except NoBrowser as missing:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(missing))
