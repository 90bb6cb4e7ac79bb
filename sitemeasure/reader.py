"""Reading answers on a second core, or here while that is busy. The result is the same."""

import asyncio
import os
import socket
import subprocess
import sys
from collections import deque
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection

from msgspec import msgpack

from analysis.web import reading
from analysis.web.reading import Job, Reading
from analysis.web.site import Site

_MOST_QUEUED = 24
_PIPE_BYTES = 2**22
_BYTES_PER_SEND = 2**11  # the kernel's own, at most


class Reader:
    """The worker is started by hand: a process pool would import the caller's script again."""

    def __init__(self, site: Site, *, is_fast: bool) -> None:
        self._site = site
        self._awaited: deque[tuple[asyncio.Future[Reading | None], int]] = deque()
        self._room = 0  # bytes that can be sent without waiting
        self._is_ready = False
        self._decode = msgpack.Decoder(Reading | None).decode
        self._worker = ExitStack()
        # With subdomains, a link's target depends on the links met before, which one process knows.
        if is_fast and not site.has_subdomains and (os.cpu_count() or 1) > 1 and os.name == "posix":
            with suppress(OSError):
                self._start_worker()

    async def read(self, job: Job) -> Reading:
        message = msgpack.encode(job) if self._is_ready and job.answer.status == 200 else b""
        size = len(message) + _BYTES_PER_SEND
        # A send that waits for a busy worker, while that waits to send to us, would never end.
        has_room = not self._awaited or (size < self._room and len(self._awaited) < _MOST_QUEUED)
        if message and has_room:
            result: asyncio.Future[Reading | None] = asyncio.Future()
            self._awaited.append((result, size))
            self._room -= size
            try:
                self._pipe.send_bytes(message)
            except OSError:
                self.close()
            if done := await result:
                return done
        return job.run(self._site)

    def close(self) -> None:
        """Also for a worker that has died: its jobs are then done here."""
        self._is_ready = False
        self._worker.close()
        while self._awaited:
            self._finish_oldest(None)

    def _start_worker(self) -> None:
        site, loop, on_close = self._site, asyncio.get_running_loop(), self._worker
        ours, theirs = socket.socketpair()
        with ours, theirs:
            for end in (ours, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _PIPE_BYTES)
            self._room = ours.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF) // 2
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", reading.__name__, site.home, site.asked, site.folder],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
            self._pipe = on_close.enter_context(Connection(ours.detach()))
        on_close.callback(process.wait)
        on_close.callback(process.kill)
        loop.add_reader(self._pipe.fileno(), self._receive)
        on_close.callback(loop.remove_reader, self._pipe.fileno())

    def _receive(self) -> None:
        try:
            result = self._decode(self._pipe.recv_bytes())
        except (EOFError, OSError):
            return self.close()
        if self._is_ready:
            self._finish_oldest(result)
        self._is_ready = True

    def _finish_oldest(self, result: Reading | None) -> None:
        awaited, size = self._awaited.popleft()
        self._room += size
        if not awaited.cancelled():
            awaited.set_result(result)
