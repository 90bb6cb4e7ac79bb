"""Small sites that behave as blogs, wikis and shops do."""

import random
from urllib.parse import parse_qsl, urlencode, urlsplit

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


def shop(products, *, names_filters=False):
    """One list with three filters that combine, ten products to a page."""
    facets = {"colour": "red blue green grey", "size": "s m l", "brand": "acme bolt cord dune"}
    rng = random.Random(0)
    stock = {
        word(number): {name: rng.choice(values.split()) for name, values in facets.items()}
        for number in range(products)
    }

    def answer(request):
        url = urlsplit(request.path)
        if url.path == "/":
            return layout("Home", anchors("/shop"))
        if url.path != "/shop":
            return article(url.path) if url.path.removeprefix("/item/") in stock else None
        chosen = dict(parse_qsl(url.query))
        page = int(chosen.pop("page", 1))
        found = [name for name, has in stock.items() if chosen.items() <= has.items()]
        further = [{name: value} for name in facets for value in facets[name].split()]
        further = [each for each in further if not each.keys() & chosen.keys()]
        further += [{"page": page + 1}] * (10 * page < len(found))
        controls = (f"/shop?{urlencode(sorted((chosen | each).items()))}" for each in further)
        items = (f"/item/{name}" for name in found[10 * page - 10 : 10 * page])
        title = " ".join(["Shop", *(chosen.values() if names_filters else ())])
        return layout(title, f"<p>{len(found)} products</p>{anchors(*items, *controls)}")

    return {"*": answer}
