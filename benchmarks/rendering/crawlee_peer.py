"""Crawlee's adaptive crawler, as its manual sets it up. It prints the pages that it found.

It runs in an environment of its own: pip install 'crawlee[adaptive-crawler,playwright,parsel]'
"""

import asyncio
import logging
import sys

from crawlee.crawlers import AdaptivePlaywrightCrawler
from crawlee.storage_clients import MemoryStorageClient


async def main(start: str, browser: str) -> None:
    crawler = AdaptivePlaywrightCrawler.with_parsel_static_parser(
        storage_client=MemoryStorageClient(),
        configure_logging=False,
        playwright_crawler_specific_kwargs={
            "browser_launch_options": {"executable_path": browser, "chromium_sandbox": False}
        },
    )

    @crawler.router.default_handler
    async def handle(context) -> None:
        # Its choice between HTTP and the browser rests on comparing the data that each gives.
        page = await context.parse_with_static_parser()
        links = sorted(set(page.css("a::attr(href)").getall()))
        await context.push_data({"url": context.request.url, "links": links})
        await context.enqueue_links(strategy="same-origin")

    await crawler.run([start])
    print(*sorted({item["url"] for item in (await crawler.get_data()).items}), sep="\n")


if __name__ == "__main__":
    logging.disable()
    asyncio.run(main(*sys.argv[1:]))
