"""The first requests: from the start as asked for to the site that answers."""

from scrapy.http import Response

from analysis.errors import SitemeasureError
from analysis.web import urls
from analysis.web.site import Site, without_www
from sitemeasure.crawling.credentials import Credentials
from sitemeasure.crawling.robots import Robots
from sitemeasure.crawling.scope import MOST_REDIRECTS
from sitemeasure.crawling.start import Start
from sitemeasure.network.failures import BadCertificate, CannotConnect, FetchError, HostNotFound
from sitemeasure.network.fetcher import Fetcher
from sitemeasure.network.responses import redirect_location
from sitemeasure.options import CrawlOptions


async def find_site(
    start: Start, options: CrawlOptions, fetcher: Fetcher, robots: Robots, credentials: Credentials
) -> tuple[Site, list[Response]]:
    """Follow the start's redirects. Returns the site, and the answers met on the way."""
    url = await _with_working_scheme(start, robots)
    responses: list[Response] = []
    for _ in range(MOST_REDIRECTS):
        origin = urls.origin_of(url)
        credentials.site = site = start.site_at(origin, subdomains=options.subdomains)
        if credentials.headers and not credentials.may_go_to(url):
            raise SitemeasureError(
                f"{start.host} answers only over plain http, which shows credentials to others. "
                f"To send them even so, ask for {site.home}"
            )
        await require_readable_robots(origin, robots)
        if await robots.objection(url):
            return site, responses
        try:
            responses.append(await fetcher.get(url))
        except FetchError as error:
            raise _unreachable(url, error) from None
        if (location := redirect_location(responses[-1])) is None:
            return site, responses
        url = _next_hop(url, location, start)
    raise SitemeasureError(f"{start.url} redirects without end. Start from another page.")


async def require_readable_robots(origin: str, robots: Robots) -> None:
    rules = await robots.rules(origin)
    if not (rules.unreachable and robots.obeyed):
        return
    if isinstance(rules.unreachable, BadCertificate | CannotConnect | HostNotFound):
        raise _unreachable(origin, rules.unreachable)
    raise SitemeasureError(
        f"{origin}/robots.txt cannot be read ({rules.unreachable}), so nothing may be fetched. "
        "Try again later."
    )


async def _with_working_scheme(start: Start, robots: Robots) -> str:
    if start.has_scheme:
        return start.url
    failure = (await robots.rules(urls.origin_of(start.url))).unreachable
    return start.url.replace("https", "http", isinstance(failure, CannotConnect))


def _next_hop(url: str, location: str, start: Start) -> str:
    parts = urls.split(urls.resolve(url, location) or "")
    if not parts:
        raise SitemeasureError(f"{url} redirects to no web address. Start from another page.")
    scheme, host, rest = parts
    ours, theirs = without_www(urls.host_of(url)), without_www(host)
    if url.startswith("http:") and scheme == "https":  # which has a port of its own
        ours, theirs = urls.host_name(ours), urls.host_name(theirs)
    target = f"{scheme}://{host}{rest}"
    if ours != theirs or not rest.startswith(start.folder):
        place = "another site" if ours != theirs else "another folder"
        raise SitemeasureError(f"{url} redirects to {place}. To measure that one, ask for {target}")
    return target


def _unreachable(url: str, error: FetchError) -> SitemeasureError:
    remedy = (
        "If a private authority signed it, name that with ca_file."
        if isinstance(error, BadCertificate)
        else "Check the address and the network."
    )
    return SitemeasureError(f"Cannot reach {url} ({error}). {remedy}")
