"""Downloading with libcurl, which reads sloppy servers much as a browser does."""

import ssl
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import certifi
import pycurl
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from analysis.feed.records import PROXY_DOWN
from analysis.web import responses
from analysis.web.responses import BadResponse

CONNECT_TIMEOUT = 15
_ERROR_PAGE_BYTES = 2**18  # enough to tell whose error it is
_UNKNOWN_ISSUER = "unable to get local issuer certificate"


class NoAnswer(DownloadFailedError):
    """The connection failed, or the answer broke off. The message is the reason for the feed."""


class CannotConnect(NoAnswer):
    """Nothing speaks this URL's scheme at its host and port."""


class HostNotFound(NoAnswer):
    pass


class TimedOut(NoAnswer):
    pass


class BadCertificate(BadResponse):
    @property
    def lacks_issuer(self) -> bool:
        return _UNKNOWN_ISSUER in str(self)


# libcurl's own messages may quote a URL or a proxy's password, so they are not passed on.
_FAILURES: dict[int, tuple[type[Exception], str]] = {
    pycurl.E_COULDNT_RESOLVE_HOST: (HostNotFound, "host name not found"),
    pycurl.E_COULDNT_CONNECT: (CannotConnect, "connection refused"),
    pycurl.E_SSL_CONNECT_ERROR: (CannotConnect, "TLS handshake failed"),
    pycurl.E_PARTIAL_FILE: (NoAnswer, "body is cut off"),
    pycurl.E_FTP_WEIRD_SERVER_REPLY: (NoAnswer, "malformed response"),  # also for HTTP
    pycurl.E_UNSUPPORTED_PROTOCOL: (NoAnswer, "malformed response"),
    pycurl.E_URL_MALFORMAT: (BadResponse, "URL cannot be requested"),
}


class CurlHandler(BaseDownloadHandler):
    """Besides Scrapy's meta keys, it reads two of its own.

    `addresses` are those of the URL's host, as `getaddrinfo` gave them.
    `pages_only` stops a body as soon as it shows itself to be no HTML.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        verifies = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        authorities = ssl.get_default_verify_paths().cafile or certifi.where()
        self._options: dict[int, Any] = {
            pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            pycurl.NOSIGNAL: True,  # as libcurl asks of programs with threads
            pycurl.PATH_AS_IS: True,
            pycurl.NOPROXY: "",  # Scrapy has decided on the proxy
            pycurl.BUFFERSIZE: 2**18,
            pycurl.SSL_VERIFYPEER: verifies,
            pycurl.SSL_VERIFYHOST: 2 * verifies,
            pycurl.CAINFO: authorities,
        }
        if ca_file := settings["CA_FILE"]:
            trusted = (Path(file).read_bytes() for file in (authorities, ca_file))
            self._options[pycurl.CAINFO_BLOB] = b"\n".join(trusted)
        self._multi = pycurl.AsyncCurlMulti()

    async def download_request(self, request: Request) -> Response:
        transfer = _Transfer(request, request.meta.get("download_maxsize", self._max_size))
        curl = pycurl.Curl()
        try:
            for option, value in (self._options | transfer.options()).items():
                curl.setopt(option, value)
            await self._multi.perform(curl)
        except pycurl.error as error:
            if not transfer.has_enough:
                raise transfer.failure(curl, *error.args) from None
        else:
            request.meta["download_latency"] = curl.getinfo(pycurl.STARTTRANSFER_TIME)
        finally:
            with suppress(RuntimeError):  # it is still there only if we were cancelled
                self._multi.remove_handle(curl)
            curl.close()
        return transfer.response()

    async def close(self) -> None:
        await self._multi.aclose()


class _Transfer:
    """One request, and its answer as it arrives."""

    def __init__(self, request: Request, max_size: int) -> None:
        self._request, self._max_size = request, max_size
        self._timeout: float = request.meta.get("download_timeout", 0)
        self._head: list[bytes] = []
        self._chunks: list[bytes] = []
        self._size = 0
        self._judge_at = 1 if request.meta.get("pages_only") else float("inf")
        self.has_enough = False

    def options(self) -> dict[int, Any]:
        request, meta = self._request, self._request.meta
        lines = [
            name + b": " + value for name, values in request.headers.items() for value in values
        ]
        if any(b"\n" in line or b"\r" in line for line in lines):
            raise BadResponse("a request header holds a line break")
        options = {
            pycurl.URL: request.url,
            pycurl.HTTPHEADER: [line for line in lines if not line.startswith(b"Proxy-")],
            pycurl.HEADERFUNCTION: self._head.append,
            pycurl.WRITEFUNCTION: self._add_chunk,
            pycurl.TIMEOUT_MS: int(self._timeout * 1000),
            pycurl.CONNECTTIMEOUT_MS: int(min(CONNECT_TIMEOUT, self._timeout / 2) * 1000),
            pycurl.PROXY: meta.get("proxy") or "",
        }
        if request.method == "HEAD":
            options[pycurl.NOBODY] = True
        elif request.method != "GET":
            options |= {pycurl.CUSTOMREQUEST: request.method, pycurl.POSTFIELDS: request.body}
        if meta.get("proxy"):
            options[pycurl.PROXYHEADER] = [line for line in lines if line.startswith(b"Proxy-")]
        elif (addresses := meta.get("addresses")) is not None:
            options |= _pinned_to(addresses)
        return options

    def response(self) -> Response:
        status, headers = self._status_and_headers
        body, url = b"".join(self._chunks), self._request.url
        coding = (headers.get(b"Content-Encoding") or b"").lower()
        # Scrapy unpacks the other encodings, but it would let a cut-off gzip stream pass.
        if self.has_enough or not body:
            headers.pop(b"Content-Encoding", None)
        elif coding in {b"gzip", b"x-gzip"}:
            body = responses.gunzip(body, self._max_size)
            del headers[b"Content-Encoding"]
        if responses.is_html(_media_type(headers), body):
            return HtmlResponse(url, status, headers, body)
        return responsetypes.from_args(headers, url, body=body)(url, status, headers, body)

    def failure(self, curl: pycurl.Curl, code: int, message: str) -> Exception:
        self._chunks.clear()  # which the error's traceback would keep in memory
        if 0 < self._max_size < self._size:
            return responses.too_large(self._max_size)
        if code == pycurl.E_PEER_FAILED_VERIFICATION:
            return BadCertificate(f"bad certificate: {message.rpartition(': ')[2]}")
        if (tunnel_status := curl.getinfo(pycurl.HTTP_CONNECTCODE)) >= 300:
            return CannotConnect(f"the proxy answered {tunnel_status}")
        if self._request.meta.get("proxy") and not curl.getinfo(pycurl.CONNECT_TIME):
            return NoAnswer(PROXY_DOWN)
        if code == pycurl.E_OPERATION_TIMEDOUT:
            if not curl.getinfo(pycurl.REQUEST_SIZE):
                return CannotConnect("connection timed out")
            return TimedOut(f"timeout after {self._timeout:g} s")
        kind, reason = _FAILURES.get(code, (NoAnswer, "connection lost"))
        return kind(reason)

    def _add_chunk(self, chunk: bytes) -> int:
        """Any result but the chunk's length makes libcurl stop."""
        self._chunks.append(chunk)
        self._size += len(chunk)
        if self._size >= max(self._judge_at, responses.SNIFF_BYTES):
            self._judge()
        return 0 if self.has_enough or 0 < self._max_size < self._size else len(chunk)

    def _judge(self) -> None:
        """Whether the rest of the body is wanted."""
        status, headers = self._status_and_headers
        self._judge_at = float("inf")
        if status // 100 != 2:
            self._judge_at, self.has_enough = _ERROR_PAGE_BYTES, self._size >= _ERROR_PAGE_BYTES
        elif b"Content-Encoding" in headers:
            self.has_enough = not responses.may_be_html(_media_type(headers))
        else:
            self.has_enough = not responses.is_html(_media_type(headers), b"".join(self._chunks))

    @cached_property
    def _status_and_headers(self) -> tuple[int, Headers]:
        """Of the last head: a server may send "100 Continue" or early hints before it."""
        first = max(at for at, line in enumerate(self._head) if line.startswith(b"HTTP/"))
        pairs = (line.partition(b":") for line in self._head[first + 1 :])
        headers = Headers([(name.strip(), value.strip()) for name, colon, value in pairs if colon])
        return int(self._head[first].split()[1][:3]), headers


def _media_type(headers: Headers) -> str:
    return responses.media_type(b", ".join(headers.getlist(b"Content-Type")).decode("latin-1"))


def _pinned_to(addresses: list[tuple[str, int]]) -> dict[int, Any]:
    """Connect to the addresses that were checked, and not to what a second look-up would give."""
    if not addresses:
        raise HostNotFound("host name not found")
    port = addresses[0][1]
    hosts = ",".join(f"[{host}]" if ":" in host else host for host, _ in addresses)
    alias = f"{hash(hosts) & 0xFFFFFFFFFFFF:x}.invalid"
    return {pycurl.CONNECT_TO: [f"::{alias}:{port}"], pycurl.RESOLVE: [f"{alias}:{port}:{hosts}"]}
