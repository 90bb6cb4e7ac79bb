import ssl

import pytest
import trustme

from analysis.feed.graph import LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome, UrlRecord
from analysis.web import urls
from sitemeasure.runner import Stop, project_settings, run_crawl
from sitemeasure.spider import SiteSpider


class Crawled:
    """A finished run, with its feed read back from disk. URLs are given as paths."""

    def __init__(self, result):
        self.result, self.error, self.ending = result, str(result.error or ""), result.ending
        self.feed = result.feed and Feed.open(result.feed.path)
        if self.feed:
            self.state = self.feed.state
            self.rows = {urls.past_origin(row.url): row for row in self.state.rows if row}

    def paths(self, outcome):
        return {path for path, row in self.rows.items() if row.outcome is outcome}

    @property
    def pages(self):
        return self.paths(Outcome.PAGE)

    @property
    def waiting(self):
        return self.state.count(Outcome.WAITING)

    @property
    def internal_links(self):
        return LinkGraph.of(self.state).is_internal.sum()

    def links(self, path):
        rows = (row for row in self.feed.records() if isinstance(row, UrlRecord))
        return next(row.links for row in rows if urls.past_origin(row.url) == path)


@pytest.fixture
def crawl(tmp_path):
    """Crawl a server or an address. Arguments in capitals are Scrapy settings."""

    def run(start, path="/", spider=SiteSpider, **arguments):
        settings = project_settings()
        settings.set("RETRY_WAIT", 0.01)
        for name in [name for name in arguments if name.isupper()]:
            settings.set(name, arguments.pop(name), "cmdline")
        domain = start if isinstance(start, str) else start.origin + path
        arguments = {"domain": domain, "feeds": tmp_path / "feeds", "rate": 0, **arguments}
        return Crawled(run_crawl(arguments, Stop(), settings, spider))

    return run


@pytest.fixture
def authority(tmp_path):
    """A server's TLS context for the test names, and the file of the authority behind it."""
    ca, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert("site.test", "www.site.test", "127.0.0.1").configure_cert(context)
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context, tmp_path / "ca.pem"
