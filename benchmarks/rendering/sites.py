"""Sites with a known number of pages, made with real site software.

    python -m benchmarks.rendering.sites DIR

installs docsify, React, Vue and VitePress from npm into DIR, and builds the sites there.
"""

import json
import random
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path

PACKAGES = "docsify@4 react@19 react-dom@19 react-router-dom@7 vue@3 vue-router vitepress@1 esbuild"
ARTICLES, TOPICS = 150, 10
PAGES = {
    "docsify": 151,
    "react": 154,
    "react-sitemap": 154,
    "react-footer": 154,
    "vue-hash": 152,
    "script-menu": 153,
    "script-menu-large": 1503,
    "load-more": 152,
    "endless-scroll": 152,
    "vitepress": 151,
    "react-large": 5004,
}
_WORDS = ["".join(letters) for letters in product("bdgklmnprst", "aeiou", "lmnrs", "aeo")]

_REACT = """
import {useEffect, useState} from "react";
import {createRoot} from "react-dom/client";
import {BrowserRouter, Link, Navigate, Route, Routes, useParams} from "react-router-dom";
function useData(url) {
  const [data, setData] = useState();
  useEffect(() => { fetch(url).then(r => r.json()).then(setData, () => setData(null)) }, [url]);
  return data;
}
const Missing = () => <h1>Nothing lives at this address</h1>;
function Articles() {
  const all = useData("/api/index.json") || [];
  return all.map(a => <p key={a.id}><Link to={`/articles/${a.id}`}>{a.title}</Link></p>);
}
function Article() {
  const article = useData(`/api/${useParams().id}.json`);
  if (!article) return article === null ? <Missing/> : <p>Loading</p>;
  return <main><h1>{article.title}</h1>{article.text.map((p, n) => <p key={n}>{p}</p>)}</main>;
}
createRoot(document.getElementById("root")).render(<BrowserRouter>
  <nav>{["", "about", "contact", "articles", "blog", "gone"].map(
    to => <Link key={to} to={`/${to}`}>{to || "home"}</Link>)}</nav>
  <Routes>
    <Route path="/" element={<h1>Welcome to the journal</h1>}/>
    <Route path="/about" element={<h1>Who writes here</h1>}/>
    <Route path="/contact" element={<h1>How to reach us</h1>}/>
    <Route path="/blog" element={<Navigate to="/articles" replace/>}/>
    <Route path="/articles" element={<Articles/>}/>
    <Route path="/articles/:id" element={<Article/>}/>
    <Route path="*" element={<Missing/>}/>
  </Routes></BrowserRouter>);
"""
_VUE = """
import {createApp, h, ref} from "vue";
import {createRouter, createWebHashHistory, RouterLink, RouterView} from "vue-router";
const loading = (url, show) => ({props: ["id"], setup(props) {
  const data = ref();
  fetch(url(props)).then(r => r.json()).then(found => data.value = found);
  return () => data.value ? show(data.value) : h("p", "Loading");
}});
const link = (to, label) => h(RouterLink, {to}, () => label);
const routes = [
  {path: "/", component: {render: () => h("h1", "Welcome to the journal")}},
  {path: "/articles", component: loading(() => "/api/index.json",
    all => h("ul", all.map(a => h("li", link(`/articles/${a.id}`, a.title)))))},
  {path: "/articles/:id", props: true, component: loading(props => `/api/${props.id}.json`,
    a => h("article", [h("h1", a.title), ...a.text.map(p => h("p", p))]))},
  {path: "/:rest(.*)", component: {render: () => h("h1", "Nothing lives at this address")}},
];
createApp({render: () => [h("nav", [link("/", "home"), link("/articles", "articles"),
  link("/gone", "gone")]), h(RouterView)]})
  .use(createRouter({history: createWebHashHistory(), routes})).mount("#app");
"""
_MORE = """
let shown = 20;
async function more() {
  const all = await (await fetch(`/api/index.json?from=${shown}`)).json();
  for (const a of all.slice(shown, shown += 10)) document.querySelector("ul").insertAdjacentHTML(
    "beforeend", `<li style="height: 90px"><a href="/${a.id}.html">${a.title}</a>`);
  if (shown >= all.length) end.remove();
}
if (end.tagName == "BUTTON") end.onclick = more;
else new IntersectionObserver(([seen]) => seen.isIntersecting && more()).observe(end);
"""


def articles(count: int) -> list[dict]:
    rng = random.Random(1)

    def words(number: int) -> str:
        return " ".join(rng.choices(_WORDS, k=number)).capitalize()

    return [
        {"id": f"a{n}", "title": f"{words(3)} {n}", "text": [f"{words(60)}." for _ in range(5)]}
        for n in range(count)
    ]


def html(title: str, body: str) -> str:
    return f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>{body}'


def api(count: int) -> dict[str, str]:
    every = articles(count)
    index = [{"id": each["id"], "title": each["title"]} for each in every]
    files = {f"api/{each['id']}.json": json.dumps(each) for each in every}
    return files | {"api/index.json": json.dumps(index)}


def markdown(article: dict) -> str:
    return f"# {article['title']}\n\n" + "".join(
        f"## Part {n}\n\n{text}\n\n" for n, text in enumerate(article["text"])
    )


def served_articles(count: int, frame: str) -> dict[str, str]:
    return {
        f"{each['id']}.html": html(
            each["title"], f"{frame}<main><h1>{each['title']}</h1><p>{'<p>'.join(each['text'])}"
        )
        for each in articles(count)
    }


def listed(some: list[dict]) -> str:
    item = '<li style="height: 90px"><a href="/{id}.html">{title}</a>'
    return f"<ul>{''.join(item.format(**each) for each in some)}</ul>"


def docsify(folder: Path) -> dict[str, str]:
    every, library = articles(ARTICLES), folder / "node_modules/docsify/lib"
    shell = (
        '<link rel="stylesheet" href="vue.css"><div id="app"></div><script>window.$docsify = '
        '{loadSidebar: true, subMaxLevel: 2}</script><script src="docsify.min.js"></script>'
    )
    return {f"{each['id']}.md": markdown(each) for each in every} | {
        "index.html": html("Manual", shell),
        "README.md": "# Manual\n\nStart anywhere, but [not here](gone.md).",
        "_sidebar.md": "".join(f"- [{each['title']}]({each['id']}.md)\n" for each in every),
        "docsify.min.js": (library / "docsify.min.js").read_text(),
        "vue.css": (library / "themes/vue.css").read_text(),
    }


def app(folder: Path, source: str, mount: str, count: int, footer: str = "") -> dict[str, str]:
    flags = "--bundle", "--minify", "--loader=jsx", "--jsx=automatic"
    bundler = [folder / "node_modules/.bin/esbuild", *flags]
    bundle = subprocess.check_output(bundler, input=source, cwd=folder, text=True)
    body = f'<div id="{mount}"></div>{footer}<script type="module" src="/app.js"></script>'
    return api(count) | {"app.js": bundle, "index.html": html("Journal", body), "fallback": ""}


def script_menu(count: int) -> dict[str, str]:
    """The server links only to the first articles. A script adds the menu that lists them all."""
    every, frame = articles(count), '<nav id="menu"></nav><script src="/menu.js"></script>'
    first = "".join(f'<a href="/{each["id"]}.html">{each["title"]}</a>' for each in every[:16])
    menu = '<a href="/">Home</a><a href="/about.html">About</a><a href="/all.html">Articles</a>'
    text = "<p>".join(every[0]["text"][:2])
    return served_articles(count, frame) | {
        "index.html": html("Journal", f"{frame}<p>{text}{first}"),
        "about.html": html("About", f"{frame}<h1>Who writes here</h1><p>{text}"),
        "all.html": html("Articles", frame + listed(every)),
        "menu.js": f"document.getElementById('menu').innerHTML = '{menu}'",
    }


def growing_list(end: str) -> dict[str, str]:
    frame = '<nav><a href="/">Home</a><a href="/news.html">News</a></nav>'
    news = f'{frame}{listed(articles(20))}{end}<script src="/more.js"></script>'
    return {
        **api(ARTICLES),
        **served_articles(ARTICLES, frame),
        "index.html": html("Journal", f"{frame}<h1>Welcome to the journal</h1>"),
        "news.html": html("News", news),
        "more.js": _MORE,
    }


def build_vitepress(folder: Path) -> None:
    every, source = articles(ARTICLES), folder / "vitepress-source"
    items = [{"text": each["title"], "link": f"/{each['id']}"} for each in every]
    sidebar = [{"text": f"Topic {n}", "items": items[n::TOPICS]} for n in range(TOPICS)]
    config = {"title": "Manual", "outDir": "../vitepress", "themeConfig": {"sidebar": sidebar}}
    files = {f"{each['id']}.md": markdown(each) for each in every}
    files |= {
        "index.md": "# Manual",
        ".vitepress/config.mjs": f"export default {json.dumps(config)}",
    }
    write(source, files)
    subprocess.run([folder / "node_modules/.bin/vitepress", "build", source], check=True)


def write(folder: Path, files: dict[str, str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def build(folder: Path) -> None:
    if not (folder / "node_modules").is_dir():
        subprocess.run(["npm", "install", "--prefix", folder, *PACKAGES.split()], check=True)
    react = partial(app, folder, _REACT, "root")
    paths = "".join(f"<url><loc>ORIGIN/articles/a{n}</loc></url>" for n in range(ARTICLES))
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{paths}</urlset>'
    sites = {
        "docsify": docsify(folder),
        "react": react(ARTICLES),
        "react-sitemap": react(ARTICLES) | {"sitemap.xml": sitemap},
        "react-footer": react(ARTICLES, '<footer><a href="/about">About</a></footer>'),
        "react-large": react(5000),
        "vue-hash": app(folder, _VUE, "app", ARTICLES),
        "script-menu": script_menu(ARTICLES),
        "script-menu-large": script_menu(1500),
        "load-more": growing_list('<button id="end">Load more</button>'),
        "endless-scroll": growing_list('<p id="end">&nbsp;</p>'),
    }
    for name, files in sites.items():
        write(folder / name, files)
    build_vitepress(folder)


class _Files(SimpleHTTPRequestHandler):
    """A folder with a file named `fallback` answers every missing path with its home page."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        root, file = Path(self.directory), Path(self.translate_path(self.path))
        if not file.exists() and (root / "fallback").exists():
            self.path = "/"
        elif file.name == "sitemap.xml" and file.exists():
            body = file.read_text().replace("ORIGIN", f"http://{self.headers['Host']}").encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
            return
        super().do_GET()

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_: object) -> None:
        pass  # a crawler hangs up on bodies that it does not want


@contextmanager
def serve(site: Path) -> Iterator[str]:
    with _Server(("127.0.0.1", 0), partial(_Files, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}/"
        server.shutdown()


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve())
