"""A real HTTP server on loopback, whose answers each test describes."""

import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: object = b""  # text, bytes, or an iterator of bytes to stream
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"


HANG_UP = object()


def redirect(location, status=302, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(status=status, headers={"Location": location, **headers})


def text(body, content_type="text/plain"):
    return Reply(body, content_type=content_type)


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a>' for href in hrefs)


def sitemap(*urls, tag="url"):
    root = "urlset" if tag == "url" else "sitemapindex"
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    xml = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    return text(xml, "application/xml")


def word(number):
    """A different word of letters for each number."""
    return "w" + "".join("abcdefghij"[int(digit)] for digit in str(number))


def tree(pages, branches=5):
    """A site of `pages` pages in which each links to its children and to the home page."""
    paths = ["/", *(f"/p/{number}" for number in range(1, pages))]
    return {
        path: word(number) + links("/", *paths[number * branches + 1 :][:branches])
        for number, path in enumerate(paths)
    }


class Gate:
    """Serves `routes`, and after so many requests answers no more until it is opened."""

    def __init__(self, routes, after):
        self.routes, self.left = routes, after
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self, request):
        self.left -= 1
        if self.left < 0:
            self.reached.set()
            self.opened.wait(60)
        return self.routes.get(request.path)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_GET(self):
        self.time = time.monotonic()
        self.server.requests.append(_Seen(self.path, self.headers, self.time))
        routes = self.server.routes
        reply = routes.get(self.path, routes.get("*"))
        reply = reply(self) if callable(reply) else reply
        if reply is HANG_UP:
            self.close_connection = True
        else:
            self._send(reply if isinstance(reply, Reply) else _plain(reply))

    do_HEAD = do_GET

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        whole = isinstance(body, bytes)
        headers = {"Content-Type": reply.content_type, "Content-Length": whole and str(len(body))}
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        self.close_connection = not whole or "Content-Length" in reply.headers
        for chunk in [] if self.command == "HEAD" else [body] if whole else body:
            self.wfile.write(chunk)
            self.wfile.flush()

    def log_message(self, *_):
        pass


def _plain(body):
    return Reply("Not found", 404) if body is None else Reply(body)


@dataclass
class _Seen:
    path: str
    headers: object
    time: float


class Server(ThreadingHTTPServer):
    """`routes` maps a path, or "*" for the rest, to HTML, a Reply or a function of the request."""

    request_queue_size = 128

    def __init__(self, routes, *, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.requests = routes, []
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def handle_error(self, *_):
        pass  # the crawler hangs up on bodies that it does not want

    def stop(self):
        self.shutdown()
        self.server_close()
