"""Faults that a user can mend. Each message is one line: the cause, then what to do."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RECRAWL = "Restore the feed, or crawl again with `fresh`."

_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


class SitemeasureError(Exception):
    """The job could not be done."""

    exit_code = 1


class UsageError(SitemeasureError, ValueError):
    """An argument is wrong."""

    exit_code = 2


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write does not say which file it was for."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or path
        raise


def explain(error: BaseException) -> SitemeasureError:
    if isinstance(error, SitemeasureError):
        return error
    if not isinstance(error, OSError):
        return SitemeasureError(f"Unexpected {type(error).__name__}: {error}")
    place = f"{error.filename}: " if error.filename else ""
    remedy = "Free some space, and run the same command." if error.errno in _NO_ROOM else ""
    return SitemeasureError(f"{place}{error.strerror or error}. {remedy or 'Check the path.'}")
