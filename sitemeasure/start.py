"""The start, as the user typed it."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from ada_url import URL

from analysis.errors import UsageError
from analysis.userfiles import quoted
from analysis.web import urls
from analysis.web.site import Site

_SECRET_PARAMETER = re.compile(
    r"[\w-]*(?:token|secret|passw(?:or)?d|api[_-]?key|signature|bypass)=.{4,}"
    r"|(?:key|auth|sig|pass|pwd?)=.{8,}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Start:
    url: str  # without the two below
    has_scheme: bool
    auth: str  # USER:PASSWORD
    secret_query: str  # such as token=...

    @classmethod
    def parse(cls, domain: str) -> "Start":
        domain = domain.strip()
        has_scheme = bool(re.match(r"[a-zA-Z][\w+.-]*://", domain))
        try:
            url = URL(domain if has_scheme else f"https://{domain.removeprefix('//')}")
            if url.protocol not in {"http:", "https:"} or domain.startswith(("./", "../")):
                raise ValueError
        except ValueError:
            raise UsageError(
                f"{quoted(domain)} is no web address. "
                "Write it as example.org or https://example.org/docs/."
            ) from None
        if not has_scheme and url.port == "80":
            return cls.parse(f"http://{domain}")
        auth = f"{unquote(url.username)}:{unquote(url.password)}" if url.username else ""
        parameters = url.search[1:].split("&")
        secret = list(filter(_SECRET_PARAMETER.fullmatch, parameters))
        url.search = "&".join(each for each in parameters if each not in secret)
        address = urls.clean(url.pathname + url.search)
        return cls(url.origin + address, has_scheme, auth, "&".join(secret))

    @property
    def host(self) -> str:
        return urls.host_of(self.url)

    @property
    def folder(self) -> str:
        return _folder_named_by(self.url)

    @property
    def name(self) -> str:
        return self.site_at(self.url, subdomains=False).name

    @property
    def is_loopback(self) -> bool:
        return bool(re.fullmatch(r"localhost|127(?:\.\d+){3}|::1", urls.host_name(self.host)))

    def site_at(self, end: str, *, subdomains: bool) -> Site:
        """The site, if the start's redirects end at `end`."""
        path, asked = urls.path_of(end), urls.path_of(self.url)
        # The home page may lead anywhere, and a folder anywhere within itself.
        stays = path == asked or (asked.endswith("/") and f"{path}/".startswith(asked))
        folder = self.folder if stays else _folder_named_by(end)
        first = self.url if f"{asked}/".startswith(folder) else end
        home = urls.origin_of(end) + urls.clean(urls.past_origin(first))
        return Site(home, self.url, folder, subdomains=subdomains)


def _folder_named_by(url: str) -> str:
    path = urls.path_of(url)
    return path if path.endswith("/") else "/"
