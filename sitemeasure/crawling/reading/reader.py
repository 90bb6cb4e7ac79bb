"""Reading pages here or on a second core, whichever is free. The result is the same."""

import asyncio
import os
import socket
import subprocess
import sys
from collections import deque
from contextlib import suppress

from msgspec import msgpack

from analysis.web.site import Site
from sitemeasure.crawling.reading import worker
from sitemeasure.crawling.reading.worker import LENGTH, Job, ReadPage, framed

_PAGES_BEFORE_HELP = 20  # a tiny site is done before a process has started
_MOST_QUEUED = 24


class PageReader:
    def __init__(self, site: Site, *, is_fast: bool) -> None:
        self._site = site
        # With subdomains, a link's target depends on the links met before, which one process knows.
        self._wants_help = is_fast and not site.has_subdomains and (os.cpu_count() or 1) > 1
        self._pages = 0
        self._helping: asyncio.Task[None] | None = None
        self._jobs: asyncio.StreamWriter | None = None  # while the worker is ready
        self._awaited: deque[asyncio.Future[ReadPage | None]] = deque()

    async def read(self, job: Job) -> ReadPage:
        self._pages += 1
        if self._wants_help and self._pages == _PAGES_BEFORE_HELP:
            self._helping = asyncio.create_task(self._run_worker())
        if self._jobs and len(self._awaited) < _MOST_QUEUED:
            answer: asyncio.Future[ReadPage | None] = asyncio.Future()
            self._awaited.append(answer)
            self._jobs.write(framed(job))
            if page := await answer:
                return page
        return job.run(self._site)

    async def close(self) -> None:
        if self._helping:
            self._helping.cancel()
            await asyncio.wait([self._helping])

    async def _run_worker(self) -> None:
        """Should the worker not start, or die, its pages are read here."""
        with suppress(OSError, EOFError):
            ours, theirs = socket.socketpair()
            with ours, theirs, self._start_process(theirs) as process:
                theirs.close()
                try:
                    await self._take_answers(ours)
                finally:
                    process.kill()

    def _start_process(self, channel: socket.socket) -> "subprocess.Popen[bytes]":
        site = self._site
        return subprocess.Popen(
            [sys.executable, "-P", "-m", worker.__name__, site.home, site.asked, site.folder],
            stdin=channel.fileno(),
            stdout=channel.fileno(),
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )

    async def _take_answers(self, channel: socket.socket) -> None:
        answers, jobs = await asyncio.open_connection(sock=channel)
        decode = msgpack.Decoder(ReadPage | None).decode
        try:
            while True:
                (length,) = LENGTH.unpack(await answers.readexactly(LENGTH.size))
                page, self._jobs = decode(await answers.readexactly(length)), jobs
                if page and not (answer := self._awaited.popleft()).cancelled():
                    answer.set_result(page)
        finally:
            self._jobs = None
            jobs.transport.abort()
            for answer in self._awaited:
                if not answer.cancelled():
                    answer.set_result(None)
