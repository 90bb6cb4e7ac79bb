"""Reading answers on a second core, or here while that is busy. The result is the same."""

import asyncio
import os
import select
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

_MOST_QUEUED = 40
_PIPE_BYTES = 2**22
_BYTES_PER_SEND = 2**11  # the kernel's own, at most


class Reader:
    """The worker is started by hand: a process pool would import the caller's script again."""

    def __init__(self, site: Site, *, is_fast: bool) -> None:
        self._site = site
        self._awaited: deque[asyncio.Future[Reading | None]] = deque()
        self._unsent: deque[bytes] = deque()
        self._sent: deque[int] = deque()  # the bytes of each job that the worker has not answered
        self._pipe_bytes = 0
        self._is_ready = False
        self._decode = msgpack.Decoder(Reading | None).decode
        self._worker = ExitStack()
        # With subdomains, a link's target depends on the links met before, which one process knows.
        if is_fast and not site.has_subdomains and (os.cpu_count() or 1) > 1 and os.name == "posix":
            with suppress(OSError):
                self._start_worker()

    async def read(self, job: Job) -> Reading:
        if len(self._awaited) >= _MOST_QUEUED:
            self._receive()
        if self._is_ready and job.answer.status == 200 and len(self._awaited) < _MOST_QUEUED:
            result: asyncio.Future[Reading | None] = asyncio.Future()
            self._awaited.append(result)
            self._unsent.append(msgpack.encode(job))
            self._send()
            if done := await result:
                return done
        return job.run(self._site)

    def close(self) -> None:
        """Also for a worker that has died: its jobs are then done here."""
        self._is_ready = False
        self._worker.close()
        self._unsent.clear()
        while self._awaited:
            self._finish_oldest(None)

    def _start_worker(self) -> None:
        site, loop, on_close = self._site, asyncio.get_running_loop(), self._worker
        ours, theirs = socket.socketpair()
        with ours, theirs:
            for end in (ours, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _PIPE_BYTES)
            self._pipe_bytes = ours.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF) // 2
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", reading.__name__, site.home, site.asked, site.folder],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
            self._pipe = on_close.enter_context(Connection(ours.detach()))
        self._arrivals = select.poll()  # the pipe's own `poll` makes a new selector each time
        self._arrivals.register(self._pipe, select.POLLIN)
        on_close.callback(process.wait)
        on_close.callback(process.kill)
        loop.add_reader(self._pipe.fileno(), self._receive)
        os.set_blocking(self._pipe.fileno(), True)  # uvloop undid it, and a message may be in parts
        on_close.callback(loop.remove_reader, self._pipe.fileno())

    def _send(self) -> None:
        """Only what fits: waiting for a busy worker, while that waits for us, would never end."""
        while self._unsent:
            size = len(self._unsent[0]) + _BYTES_PER_SEND
            if self._sent and sum(self._sent) + size > self._pipe_bytes:
                return
            self._sent.append(size)
            try:
                self._pipe.send_bytes(self._unsent.popleft())
            except OSError:
                return self.close()

    def _receive(self) -> None:
        """All that has come, or the worker would idle while its finished jobs count as queued."""
        try:
            while self._arrivals.poll(0):
                result = self._decode(self._pipe.recv_bytes())
                if self._is_ready:
                    self._sent.popleft()
                    self._finish_oldest(result)
                self._is_ready = True
        except (EOFError, OSError):
            return self.close()
        self._send()

    def _finish_oldest(self, result: Reading | None) -> None:
        if not (awaited := self._awaited.popleft()).cancelled():
            awaited.set_result(result)
