"""Small sites that behave as blogs, wikis and shops do."""

import random
from urllib.parse import parse_qsl, urlsplit

from tests.server import word

NOINDEX = '<meta name="robots" content="noindex">'


def prose(seed, words=60):
    """Text that no other seed gives."""
    rng = random.Random(str(seed))
    return " ".join(word(rng.randrange(5000)) for _ in range(words)) + "."


def anchors(*hrefs):
    return "".join(f'<li><a href="{href}">{href}</a></li>' for href in hrefs)


def canonical(href):
    return f'<link rel="canonical" href="{href}">'


def layout(title, main, head="", lang="en"):
    return (
        f'<html lang="{lang}"><title>{title} | Site</title>{head}'
        f'<nav><a href="/">Home</a></nav><p>A site about nearly everything</p>'
        f"<main><h1>{title}</h1>{main}</main><footer>All rights reserved</footer>"
    )


def article(name, more="", head=""):
    return layout(name, f"<p>{prose(name)}</p><p>{prose((name, 2))}</p>{more}", head)


def with_home(routes, head=""):
    """The routes, and a home page that links to each."""
    return {"/": layout("Home", anchors(*(path for path in routes if path != "*")), head), **routes}


def wiki(articles, *, unwritten=(), orphan=None):
    """Each article has four screens, and each history leads to thirty more."""
    names = [f"Topic_{word(number)}" for number in range(articles)]

    def answer(request):
        query = dict(parse_qsl(urlsplit(request.path).query))
        name, action = query.get("title"), query.get("action")
        if request.path == "/":
            return layout("Home", anchors(*(f"/w?title={each}" for each in [*names, *unwritten])))
        if name in unwritten:
            return layout(name, "<p>This page does not exist yet.</p>", NOINDEX)
        if not name or name not in [*names, orphan]:
            return None
        if action is None and "oldid" not in query:
            actions = ("edit", "history", "info", "links")
            return article(name, anchors(*(f"/w?title={name}&action={each}" for each in actions)))
        onward = [f"/w?title={name}&oldid={number}" for number in range(100, 130)]
        onward = {"history": onward, "links": [f"/w?title={orphan or name}"]}.get(action, [])
        return layout(
            f"{action} {name}", f"<p>{prose(request.path)}</p>{anchors(*onward)}", NOINDEX
        )

    return {"*": answer}
