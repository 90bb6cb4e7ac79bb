"""The pages of a made-up university, the same on every run."""

import random
from collections.abc import Iterator

_WORDS = """algebra archive biology campus climate design energy ethics field geology health history
    island journal language law library market music network ocean physics poetry policy quantum
    river robot society statistics theatre urban water"""
WORDS = _WORDS.split()
_SHARES = {"news": 0.45, "people": 0.2, "courses": 0.2, "research": 0.1, "library": 0.05}
_PER_LIST = 25
_MENU = [f"/{section}/" for section in _SHARES] + [f"/about/{word}.html" for word in WORDS[:16]]
_BLOCKS = {
    "news": [
        '<figure><img src="/photo.png" alt="{0}"><figcaption>{0}</figcaption></figure>',
        '<blockquote cite="/"><p>{0}</p></blockquote>',
        '<video controls src="/talk.mp4"><track kind="captions" src="/talk.vtt"></video>',
    ],
    "people": [
        '<address><a href="mailto:{0}@campus.example">{0}</a></address>',
        '<dl><dt>Field</dt><dd lang="en">{0}</dd></dl>',
    ],
    "courses": [
        '<table><tr><th scope="col">Week</th></tr><tr><td>{0}</td></tr></table>',
        '<p><a href="/files/{0}.pdf">Syllabus</a></p>',
        '<form method="post"><label>Name <input name="name" value="{0}" required></label></form>',
    ],
    "research": [
        "<details><summary>Abstract</summary><ol><li>{0}</li></ol></details>",
        '<p><a href="/projects/{0}.html">Earlier project</a></p>',  # gone
    ],
    "library": ['<center><font color="red">{0}</font></center>', '<a href="/opac">Catalogue</a>'],
}


class Campus:
    """About `size` pages of some 33 links each: a menu, paged lists, and related pages."""

    def __init__(self, size: int) -> None:
        self._counts = {name: round(size * share * 0.96) for name, share in _SHARES.items()}

    def pages(self) -> Iterator[tuple[str, str]]:
        """Each page's path and HTML."""
        yield (
            "/",
            _layout("front", "Campus", _links([_item("news", number) for number in range(8)])),
        )
        for path in _MENU[len(_SHARES) :]:
            yield path, _layout("about", "About us", f"<p>{_sentence(random.Random(path))}</p>")
        for section, count in self._counts.items():
            for first in range(0, count, _PER_LIST):
                yield _listing(section, first // _PER_LIST), self._list_page(section, first)
            for number in range(count):
                yield _item(section, number), self._item_page(section, number)

    def _list_page(self, section: str, first: int) -> str:
        count, here = self._counts[section], first // _PER_LIST
        items = [_item(section, number) for number in range(first, min(first + _PER_LIST, count))]
        last = (count - 1) // _PER_LIST
        near = [_listing(section, page) for page in range(max(here - 3, 0), min(here + 4, last))]
        return _layout(
            "list", section.title(), _links(items) + _links([*near, _listing(section, last)])
        )

    def _item_page(self, section: str, number: int) -> str:
        rng = random.Random(f"{section}{number}")
        blocks = (
            block.format(rng.choice(WORDS))
            for rank, block in enumerate(_BLOCKS[section], start=1)
            for _ in range(2)
            if rng.random() < 0.3 / rank**2
        )
        text = "".join(f"<p>{_sentence(rng)}</p>" for _ in range(rng.randint(1, 6)))
        # A few pages get most of the links, as on real sites.
        related = [
            _item(other, int(self._counts[other] * rng.random() ** 6))
            for other in rng.choices([section, section, "people"], k=rng.randint(2, 18))
        ]
        return _layout(section, _sentence(rng, 3), text + "".join(blocks) + _links(related))


def _item(section: str, number: int) -> str:
    return f"/{section}/{WORDS[number % len(WORDS)]}-{WORDS[number * 7 % 31]}-{number}.html"


def _listing(section: str, page: int) -> str:
    return f"/{section}/page/{page + 1}/" if page else f"/{section}/"


def _sentence(rng: random.Random, words: int = 30) -> str:
    return " ".join(rng.choices(WORDS, k=words)).capitalize()


def _links(paths: list[str]) -> str:
    items = (f'<li><a href="{path}">{path.strip("/").split("/")[-1]}</a></li>' for path in paths)
    return f"<ul>{''.join(items)}</ul>"


_NAVIGATION = f'<nav aria-label="Main"><a href="/">Home</a>{_links(_MENU)}</nav>'


def _layout(template: str, title: str, content: str) -> str:
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title></head>'
        f'<body>{_NAVIGATION}<main class="{template}"><h1>{title}</h1>{content}</main>'
        "</body></html>"
    )
