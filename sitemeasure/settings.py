"""Scrapy's settings for this project. docs/extending.md says which of its others apply."""

from sitemeasure import __version__

BOT_NAME = "sitemeasure"
SPIDER_MODULES = ["sitemeasure.spider"]
COMMANDS_MODULE = "sitemeasure.scrapy_commands"
# Plain asyncio is faster than Twisted's reactor, and can run twice in one process.
TWISTED_REACTOR_ENABLED = False
LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []

USER_AGENT = f"sitemeasure/{__version__} (site size and audit crawler)"
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip",
}
ROBOTSTXT_OBEY = True

REQUEST_INTERVAL = 0.25
CONCURRENT_REQUESTS = 2
CONCURRENT_REQUESTS_WITHOUT_RATE = 32
CONCURRENT_REQUESTS_PER_DOMAIN = 1000  # the two above are the limits
RESPONSE_MAX_ACTIVE_SIZE = 0  # they also bound the responses held in memory
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"  # there is one site to queue for
RETRY_WAIT = 1.0
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"  # the feed has the URL and the reason

DOWNLOAD_MAXSIZE = 64 * 2**20
DOWNLOAD_TIMEOUT = 60
RENDER_TIMEOUT = 30
DOWNLOAD_VERIFY_CERTIFICATES = True
URLLENGTH_LIMIT = 4096

# Scrapy's components that would do harm.
COOKIES_ENABLED = False  # one jar lets a link change other pages, and downloads a suffix list
TELNETCONSOLE_ENABLED = False  # opens a port
REMOTE_CONTROL_ENABLED = False  # opens a port
EXTENSIONS = {
    # Though disabled above, these two would take a tenth of a second to import.
    "scrapy.extensions.telnet.TelnetConsole": None,
    "scrapy.extensions.remote_control.RemoteControl": None,
    "sitemeasure.extensions.Progress": 0,
}

DOWNLOAD_HANDLERS = dict.fromkeys(["http", "https"], "sitemeasure.handlers.http.CurlHandler")
DOWNLOAD_HANDLERS_BY_NAME = {"browser": "sitemeasure.handlers.browser.BrowserHandler"}
DOWNLOADER_MIDDLEWARES = {
    "sitemeasure.middlewares.access.AccessMiddleware": 570,  # sees bodies unpacked
    "sitemeasure.middlewares.addresses.AddressMiddleware": 940,
    "sitemeasure.middlewares.pacing.PacingMiddleware": 950,  # past the cache, which needs no pace
}
ITEM_PIPELINES = {
    "sitemeasure.pipelines.HtmlPipeline": 100,
    "sitemeasure.pipelines.LinkPipeline": 200,
}
FEED_EXPORT_ENCODING = "utf-8"
