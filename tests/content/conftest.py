import pytest

import sitemeasure


@pytest.fixture
def crawl(serve, tmp_path):
    """Crawl routes or a server into a folder of feeds."""

    def run(site, feeds="feeds", **options):
        server = serve(site) if isinstance(site, dict) else site
        return sitemeasure.crawl(server.origin, feeds=tmp_path / feeds, rate=0, **options)

    return run
