"""The first requests: from the start as asked for to the site that answers."""

import re
from collections.abc import Iterator

from scrapy.http import Response

from analysis.errors import SitemeasureError
from analysis.feed.records import DISALLOWED, LinkKind, Outcome, UrlRecord
from analysis.userfiles import quoted
from analysis.web import markup, urls
from analysis.web.firewalls import ADVICE
from analysis.web.reading import Job
from analysis.web.responses import Answer
from analysis.web.site import Site
from sitemeasure.credentials import Credentials
from sitemeasure.fetching import Fetcher, FetchError, answer_of
from sitemeasure.handlers.http import CannotConnect
from sitemeasure.policy.scope import Scope
from sitemeasure.start import Start

_LOG_IN = re.compile(
    r"log.?[io]n|sign.?[io]n|\bsso\b|\bo?auth|saml|password|anmeld|connexion|iniciar|acced|inlog"
    r"|zaloguj|вход|ログイン|登录|로그인",
    re.IGNORECASE,
)
_GIVE_CREDENTIALS = "Give its credentials with auth, header or cookie."
_MOST_LINKS_ON_A_WALL = 3


class Arrival:
    def __init__(self, start: Start, credentials: Credentials, fetcher: Fetcher, scope: Scope):
        self._start, self._credentials = start, credentials
        self._fetcher, self._scope = fetcher, scope

    async def find_site(self, *, needs_a_page: bool) -> tuple[Site, list[Response]]:
        """Follow the start's redirects. Returns the site, and the answers met on the way."""
        url = await self._with_working_scheme()
        responses: list[Response] = []
        try:
            if await self._may_fetch(url, needs_a_page):
                responses = await self._fetcher.follow(url, self._may_follow)
        except FetchError as error:
            raise error.explained(url) from None
        site = self._credentials.site
        if responses and needs_a_page:
            answer = answer_of(responses[-1])
            row = Job(site.locate(answer.url)[0] or url, answer).run(site).row
            for fault in self._faults(row, answer, was_redirected=len(responses) > 1):
                raise SitemeasureError(fault)
        return site, responses

    async def _with_working_scheme(self) -> str:
        start = self._start
        if start.has_scheme:
            return start.url
        failure = await self._scope.robots.failure(urls.origin_of(start.url))
        if not (failure and isinstance(failure.__cause__, CannotConnect)):
            return start.url
        self._credentials.allows_http = start.is_loopback
        return start.url.replace("https", "http", 1)

    async def _may_follow(self, url: str, target: str) -> bool:
        ours, theirs = (urls.without_www(urls.host_of(each)) for each in (url, target))
        if url.startswith("http:") and target.startswith("https:"):  # which has its own port
            ours, theirs = urls.host_name(ours), urls.host_name(theirs)
        is_downgrade = url.startswith("https:") and target.startswith("http:")
        if ours != theirs and not (is_downgrade and self._credentials.is_secret):
            raise SitemeasureError(_leads_away(self._start.url, "redirects", target))
        return await self._may_fetch(target, needs_a_page=True)

    async def _may_fetch(self, url: str, needs_a_page: bool) -> bool:
        credentials, scope = self._credentials, self._scope
        credentials.site = self._start.site_at(url, subdomains=credentials.site.has_subdomains)
        if not credentials.may_go_to(url):
            raise SitemeasureError(
                f"{self._start.host} answers over plain http, which shows credentials to others. "
                f"To send them even so, ask for {credentials.site.home}"
            )
        await scope.robots.require_readable(urls.origin_of(url))
        if not (reason := await scope.forbids(url)) or not needs_a_page:
            return not reason
        if reason == DISALLOWED:
            raise SitemeasureError(
                f"robots.txt forbids {quoted(url)}. Ask the site's owner to allow sitemeasure, or "
                "on your own site use ignore_robots."
            )
        remedy = _GIVE_CREDENTIALS if _LOG_IN.search(url) else "If it is harmless, name it in keep."
        raise SitemeasureError(f"{quoted(url)} is not requested ({reason}). {remedy}")

    def _faults(self, row: UrlRecord, answer: Answer, *, was_redirected: bool) -> Iterator[str]:
        """Why the answer at which the start ends is not the site's first page."""
        start = self._start.url
        if row.outcome is Outcome.BLOCKED:
            yield f"{start} is blocked by {row.reason}. {ADVICE}"
        elif row.outcome is Outcome.REDIRECT:
            yield f"{start} redirects without end. Start from another page."
        elif row.outcome is not Outcome.PAGE:
            advice = _GIVE_CREDENTIALS if row.status in {401, 403} else "Start from a page."
            yield f"{row.url} is no page ({row.reason or row.content_type or 'no HTML'}). {advice}"
        elif not self._scope.keeps(row.url):
            if target := _refreshes_away(row, answer):
                yield _leads_away(start, "refreshes", target)
            elif _is_log_in_wall(row, answer, was_redirected):
                yield f"{start} is behind a log-in. {_GIVE_CREDENTIALS}"


def _leads_away(start: str, verb: str, target: str) -> str:
    if _LOG_IN.search(target):
        return f"{start} {verb} to a log-in at {urls.host_of(target)}. {_GIVE_CREDENTIALS}"
    return f"{start} {verb} to another site. To measure that one, ask for {target}"


def _refreshes_away(page: UrlRecord, answer: Answer) -> str | None:
    if page.site_targets() or page.references:
        return None
    in_header = markup.refresh(answer.header("refresh"))
    targets = [
        link.target for link in page.links if link.tag == "meta" and link.kind is LinkKind.EXTERNAL
    ]
    target = urls.resolve(answer.url, in_header) if in_header else next(iter(targets), None)
    return target if target and urls.split(target) else None


def _is_log_in_wall(page: UrlRecord, answer: Answer, was_redirected: bool) -> bool:
    """A home page may well have a log-in box beside its content."""
    document, _ = markup.parse(answer.body, answer.header("content-type"))
    if not document.select_one("input[type=password i]"):
        return False
    onward = {url for url in page.site_targets() if not _LOG_IN.search(urls.past_origin(url))}
    is_called_so = _LOG_IN.search(f"{urls.path_of(page.url)} {page.title}")
    is_bare = len(onward - {page.url}) <= (_MOST_LINKS_ON_A_WALL if is_called_so else 0)
    return is_bare or bool(was_redirected and is_called_so)
