"""The start, as the user typed it."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from ada_url import URL

from analysis.errors import UsageError
from analysis.web import urls
from analysis.web.site import Site


@dataclass(frozen=True)
class Start:
    """The start as asked for."""

    url: str
    has_scheme: bool
    auth: str  # USER:PASSWORD, if the URL held them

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
                f"{domain.rpartition('@')[2]} is no web address. "
                "Write it as example.org or https://example.org/docs/."
            ) from None
        auth = f"{unquote(url.username)}:{unquote(url.password)}" if url.username else ""
        if not has_scheme and url.port == "80":
            return cls.parse(f"http://{domain}")
        return cls(url.origin + urls.clean(url.pathname + url.search), has_scheme, auth)

    @property
    def host(self) -> str:
        return urls.host_of(self.url)

    @property
    def folder(self) -> str:
        path = urls.path_of(self.url)
        return path if path.endswith("/") else "/"

    @property
    def name(self) -> str:
        return self.host + (self.folder if self.folder != "/" else "")

    def site_at(self, origin: str, *, subdomains: bool) -> Site:
        home = origin + urls.past_origin(self.url)
        return Site(home, self.url, self.folder, subdomains=subdomains)
