"""robots.txt, after RFC 9309.

Protego, which Scrapy uses, measures a rule's length after escaping it, so that the shorter of two
rules can win, and it does not take `User-agent: name/1.0` for the group of `name`.
"""

import math
import re
from dataclasses import dataclass, field
from urllib.parse import quote

from analysis.web.urls import plain_escapes

MAX_BYTES = 2**20  # the RFC asks for 500 KiB at least

_LINE = re.compile(r"\s*(user.?agent|allow|dis+al+[ao]w|crawl.?delay|sitemap)\s*[:\s]([^#]*)", re.I)
_PRODUCT = re.compile(r"[\w-]+|\*")
_ASCII = bytes(range(ord("!"), ord("~") + 1))


@dataclass(frozen=True)
class _Rule:
    length: int
    allows: bool
    parts: list[str]  # between its stars
    is_anchored: bool

    @classmethod
    def of(cls, pattern: str, *, allows: bool) -> "_Rule":
        pattern = plain_escapes(quote(pattern, _ASCII))
        parts = [_literal(part) for part in pattern.removesuffix("$").split("*")]
        return cls(len(pattern), allows, parts, pattern.endswith("$"))

    def matches(self, address: str) -> bool:
        """By searching for each part in turn, since a regular expression could take for ever."""
        first, *others = self.parts
        if not address.startswith(first):
            return False
        at = len(first)
        for part in others:
            if (found := address.find(part, at)) < 0:
                return False
            at = found + len(part)
        if not self.is_anchored:
            return True
        return address.endswith(others[-1]) if others else at == len(address)


@dataclass
class RobotsTxt:
    """What the file says to one crawler."""

    rules: list[_Rule] = field(default_factory=list)  # the first that matches decides
    crawl_delay: float = 0
    sitemaps: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, body: bytes, user_agent: str) -> "RobotsTxt":
        ours = _product(user_agent)
        groups, sitemaps = {"*": cls()}, []
        agents: set[str] = set()
        previous = ""
        # As bytes, only CR and LF end a line (2.2).
        lines = (line.decode("utf-8-sig", "replace") for line in body[:MAX_BYTES].splitlines())
        for line in filter(None, map(_LINE.match, lines)):
            name, value = line[1].lower(), line[2].strip()
            if name == "sitemap":
                sitemaps.append(value)
                continue
            if name.startswith("user"):
                if not previous.startswith("user"):
                    agents = set()
                if (agent := _product(value)) in {ours, "*"}:
                    agents.add(agent)
                    groups.setdefault(agent, cls())
            else:
                for agent in agents:
                    groups[agent]._add(name, value)
            previous = name
        group = groups.get(ours) or groups["*"]
        group.rules.sort(key=lambda rule: (rule.length, rule.allows), reverse=True)
        group.sitemaps = sitemaps
        return group

    def allows(self, address: str) -> bool:
        """`address` is a URL's path and query."""
        if not self.rules:
            return True
        address = _literal(plain_escapes(address))
        return next((rule.allows for rule in self.rules if rule.matches(address)), True)

    def _add(self, name: str, value: str) -> None:
        if name.startswith("crawl"):
            delay = float(value) if re.fullmatch(r"\d+(?:\.\d*)?|\.\d+", value, re.ASCII) else 0
            self.crawl_delay = delay if math.isfinite(delay) else 0
        elif value:
            self.rules.append(_Rule.of(value, allows=name == "allow"))


def _product(user_agent: str) -> str:
    """`examplebot`, for `ExampleBot/1.0` and for `Mozilla/5.0 (compatible; ExampleBot/1.0)`."""
    found = _PRODUCT.search(user_agent.rpartition("compatible;")[2])
    return found[0].lower() if found else ""


def _literal(text: str) -> str:
    """A rule names a real star or dollar sign by its escape (2.2.3)."""
    return text.replace("*", "%2A").replace("$", "%24")
