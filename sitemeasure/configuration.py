"""Fitting Scrapy's settings and a crawl's options to each other, in this project or in any."""

from msgspec.structs import replace
from scrapy.settings import BaseSettings

from analysis.errors import UsageError
from analysis.web import urls
from sitemeasure import settings as ours
from sitemeasure.options import CrawlOptions
from sitemeasure.start import Start

# These belong to whichever project runs the spider.
_PROJECT_WIDE = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "TWISTED_", "LOG_")
_COMPONENTS = (
    "EXTENSIONS",
    "DOWNLOAD_HANDLERS",
    "DOWNLOAD_HANDLERS_BY_NAME",
    "DOWNLOADER_MIDDLEWARES",
    "ITEM_PIPELINES",
)
# It allows all when robots.txt cannot be read, and drops URLs without a row.
_STOCK_ROBOTS = "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware"
_REFUSED = {
    "COOKIES_ENABLED": "each page is fetched as a new visitor. Send cookies with -a cookie=",
    "JOBDIR": "the feed is the crawl's state. Run the same command to resume",
    "DEPTH_PRIORITY": "the size estimate needs the crawl's own order",
    "ROBOTSTXT_PARSER": "the crawl reads robots.txt itself",
}
_REFUSED_WITH_CURL = (
    "DOWNLOAD_BIND_ADDRESS",
    "DOWNLOAD_FAIL_ON_DATALOSS",
    "DOWNLOAD_TLS_MAX_VERSION",
    "DOWNLOAD_TLS_MIN_VERSION",
    "DOWNLOADER_CLIENT_TLS_CIPHERS",
)


def configure(settings: BaseSettings, options: CrawlOptions, start: Start) -> CrawlOptions:
    """Complete the settings. Returns the options, with what the settings say about them."""
    for name, value in vars(ours).items():
        if name in _COMPONENTS:
            settings.set(name, value | settings.getdict(name), _priority_of(settings, name))
        elif name.isupper() and not name.startswith(_PROJECT_WIDE):
            settings.set(name, value, "addon")
    settings["DOWNLOADER_MIDDLEWARES"].set(_STOCK_ROBOTS, None, "cmdline")
    _refuse_what_cannot_work(settings)

    settings.set("REQUEST_INTERVAL", options.rate and 1 / options.rate, "spider")
    settings.set("SITE_HOST", urls.host_name(start.host), "spider")
    settings.set("CA_FILE", options.ca_file, "spider")
    if not options.rate:
        settings.set("CONCURRENT_REQUESTS", settings["CONCURRENT_REQUESTS_WITHOUT_RATE"], "spider")
    if options.depth is None and (depth := settings.getint("DEPTH_LIMIT")):
        options = replace(options, depth=depth)
    if not settings.getbool("ROBOTSTXT_OBEY"):
        options = replace(options, ignore_robots=True)
    return options


def _priority_of(settings: BaseSettings, name: str) -> int:
    return settings.getpriority(name) or 0


def _refuse_what_cannot_work(settings: BaseSettings) -> None:
    reasons = dict(_REFUSED)
    if settings["DOWNLOAD_HANDLERS"]["https"] == ours.DOWNLOAD_HANDLERS["https"]:
        reasons |= dict.fromkeys(_REFUSED_WITH_CURL, "it needs one of Scrapy's download handlers")
    if not settings.getbool("COOKIES_ENABLED"):
        del reasons["COOKIES_ENABLED"]
    for name, reason in reasons.items():
        if _priority_of(settings, name):
            raise UsageError(f"The setting {name} cannot work here: {reason}.")
    for name in ("DOWNLOADER_MIDDLEWARES", "ITEM_PIPELINES"):
        for component in getattr(ours, name):
            if settings[name][component] is None:
                raise UsageError(f"The crawl needs {component}. Leave it in {name}.")
