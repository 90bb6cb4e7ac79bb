"""Reading answers on a second core, or here while that is busy. The result is the same."""

import asyncio
import os
import socket
import subprocess
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection

from msgspec import msgpack

from analysis.web import reading
from analysis.web.reading import Job, Reading
from analysis.web.site import Site

_MOST_QUEUED = 24
_PIPE_BYTES = 2**22


class Reader:
    """The worker is started by hand: a process pool would import the caller's script again."""

    def __init__(self, site: Site, *, is_fast: bool) -> None:
        self._site = site
        self._awaited: deque[asyncio.Future[Reading | None]] = deque()
        self._is_ready = False
        self._decode = msgpack.Decoder(Reading | None).decode
        self._worker = ExitStack()
        # With subdomains, a link's target depends on the links met before, which one process knows.
        if is_fast and not site.has_subdomains and (os.cpu_count() or 1) > 1 and os.name == "posix":
            with suppress(OSError):
                self._start_worker()

    async def read(self, job: Job) -> Reading:
        if self._is_ready and job.answer.status == 200 and len(self._awaited) < _MOST_QUEUED:
            result: asyncio.Future[Reading | None] = asyncio.Future()
            self._awaited.append(result)
            self._sender.submit(self._pipe.send_bytes, msgpack.encode(job))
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
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", reading.__name__, site.home, site.asked, site.folder],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
            self._pipe = on_close.enter_context(Connection(ours.detach()))
        # Sending from the loop could block while the worker blocks on sending to us.
        self._sender = on_close.enter_context(ThreadPoolExecutor(1))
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
        if not (awaited := self._awaited.popleft()).cancelled():
            awaited.set_result(result)
