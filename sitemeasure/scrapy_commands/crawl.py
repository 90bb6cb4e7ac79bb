"""`scrapy crawl`, which for our spider has a summary, one-line errors and true exit codes."""

import argparse
import sys

from scrapy.commands import crawl
from scrapy.spiderloader import get_spider_loader

from analysis.command import exit_code
from analysis.errors import UsageError


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        self.exitcode = exit_code(lambda: self._crawl(args, opts))

    def _crawl(self, args: list[str], opts: argparse.Namespace) -> int:
        # Imported here, since Scrapy imports this module for each of its commands.
        from sitemeasure.cli import console
        from sitemeasure.spider import SiteSpider

        assert self.settings
        spiders = get_spider_loader(self.settings)
        if len(args) != 1 or args[0] not in spiders.list():
            raise UsageError("Name the spider, as in: scrapy crawl site -a domain=example.org")
        spider = spiders.load(args[0])
        if not issubclass(spider, SiteSpider) or self.settings.getbool("TWISTED_REACTOR_ENABLED"):
            super().run(args, opts)
            return self.exitcode
        result = console.crawl_with_progress(opts.spargs, self.settings, spider)
        stream = sys.stderr if "stdout:" in self.settings.getdict("FEEDS") else sys.stdout
        console.print_summary(result, _spell, "python -m analysis.estimate", stream)
        return console.exit_code_of(result)


def _spell(name: str, value: str | None) -> str:
    return f"-a {name}={value or 1}"
