"""Small sites that scripts build, for the tests' server."""

from tests.server import links, text, word

PROSE = f"<p>{' '.join(map(word, range(100)))}</p>"


def script(source):
    return text(source, "text/javascript")


def app(views, *, by_hash=False, frame="", mount="app"):
    """Answers every path with one shell. `views` maps a route to its HTML."""
    route = "location.hash.slice(1) || '/'" if by_hash else "location.pathname"
    source = f"""(async () => {{
        const answer = await fetch("/views" + ({route}));
        {mount}.innerHTML = answer.ok ? await answer.text() : "<h1>Nothing here</h1>";
    }})()"""
    shell = f"<title>App</title>{frame}<div id={mount}></div><script src=/app.js></script>"

    def answer(request):
        if request.path.startswith("/views/"):
            return views.get(request.path.removeprefix("/views"))
        return shell if request.path == "/" or not by_hash else None

    return {"*": answer, "/app.js": script(source), "/robots.txt": None, "/sitemap.xml": None}


def views(prefix=""):
    pages = {f"/{word(n)}": f"<h1>About {word(n + 50)}</h1>" for n in range(3)}
    return {"/": "<h1>Home</h1>" + links(*(prefix + path for path in [*pages, "/gone"])), **pages}


def with_menu(pages):
    """Served pages in a chain. Only the menu, which a script builds, links to /hidden."""
    frame = "<nav id=menu></nav><script src=/menu.js></script>"
    chain = {f"/{n or ''}": frame + PROSE + word(n) + links(f"/{n + 1}") for n in range(pages)}
    menu = script(f"menu.innerHTML = `{links('/', '/hidden')}`")
    return {**chain, "/hidden": frame + PROSE, "/menu.js": menu}


def growing_list(end, trigger, *, steps=3):
    source = f"""let step = 0;
    async function more() {{
        if (step >= {steps}) return;
        const n = ++step;
        await fetch("/more?step=" + n);
        list.insertAdjacentHTML("beforeend", `<p style="height:900px"><a href=/item/${{n}}>x</a>`);
    }}
    {trigger}"""
    return {
        "/": f"{PROSE}<div id=list>{links('/item/0')}</div>{end}<script src=/list.js></script>",
        "/list.js": script(source),
        "*": lambda request: request.path if request.path.startswith("/item/") else None,
    }
