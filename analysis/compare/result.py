"""What a comparison finds."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Edit:
    words_removed: int
    words_added: int
    text_removed: str  # its beginning
    text_added: str


@dataclass(frozen=True)
class Page:
    """A page that differs. `url` is its old address, unless it was added."""

    url: str
    title: str | None = None
    type: str | None = None
    reason: str | None = None
    to: str | None = None  # where it is now
    matched_by: str | None = None  # what says so: redirect, text, title or address
    edit: Edit | None = None


@dataclass(frozen=True)
class TypeChange:
    name: str
    before: int
    after: int
    added: int
    removed: int
    changed: int


@dataclass(frozen=True)
class BrokenLink:
    url: str
    reason: str
    sources: tuple[str, ...]


@dataclass(frozen=True)
class TemplateChange:
    name: str
    pages: int  # whose markup changed
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Side:
    site: str  # or the name of a list of URLs
    home: str | None  # its origin and folder
    date: str | None
    complete: bool
    content_pages: int  # among those fetched


@dataclass
class Comparison:
    old: Side
    new: Side
    asked: bool  # whether each old URL was requested from the new site
    kept: int = 0  # at the same address, changed or not
    added: list[Page] = field(default_factory=list)
    removed: list[Page] = field(default_factory=list)
    changed: list[Page] = field(default_factory=list)
    moved: list[Page] = field(default_factory=list)
    lost: list[Page] = field(default_factory=list)
    lists: list[Page] = field(default_factory=list)  # `reason` is added, removed or changed
    unchecked: list[Page] = field(default_factory=list)
    types: list[TypeChange] = field(default_factory=list)
    broken_links: list[BrokenLink] = field(default_factory=list)
    templates: list[TemplateChange] = field(default_factory=list)

    def pages(self) -> dict[str, list[Page]]:
        names = "lost", "removed", "added", "changed", "moved", "lists", "unchecked"
        return {name: getattr(self, name) for name in names}

    def redirects(self) -> list[Page]:
        """The pages that are at a new address to which their old one does not lead."""
        pages = [*self.lost, *self.moved]
        return [page for page in pages if page.to and page.matched_by != "redirect"]

    @property
    def checked(self) -> int:
        """If they were asked for: the old URLs whose fate is known."""
        return self.kept + len(self.moved) + len(self.lost)

    @property
    def has_faults(self) -> bool:
        return bool(self.lost or self.broken_links)

    def to_json(self) -> dict[str, Any]:
        return {"site": self.new.site, **asdict(self)}
