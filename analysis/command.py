"""What every command shares: its parser's manners, and how it ends."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, Protocol

from analysis.errors import SitemeasureError, explain
from analysis.output import printable

FOUND_FAULTS, INTERRUPTED = 3, 130


class Command(Protocol):
    """A module that is a command. Its docstring is its help, and shows an example."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, arguments: argparse.Namespace) -> int: ...


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {printable(message)}. See `{self.prog} --help`.\n")


def main(command: Command, name: str, argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog=name, description=command.__doc__)
    command.add_arguments(parser)
    arguments = parser.parse_args(argv)
    return exit_code(lambda: command.run(arguments))


def exit_code(job: Callable[[], int]) -> int:
    """Run a job, and turn what a user can cause into one line and an exit code."""
    if sys.stdout is None:
        tell("error: Standard output is closed. Send it to a file, or to /dev/null.")
        return 2
    # Imports and feeds bring a great many objects that stay. Searching them for garbage, as they
    # come and again at exit, would take a quarter of the time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a site's text is in any script
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    try:
        code = job()
        sys.stdout.flush()
        return code
    except SitemeasureError as error:
        tell(f"error: {error}")
        return error.exit_code
    except KeyboardInterrupt:
        tell("Interrupted.")
        return INTERRUPTED
    except MemoryError:
        tell("error: Out of memory. Free some, and run the same command.")
        return 1
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            tell(f"error: {explain(error)}")
        # Python flushes standard output at exit, and that must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 1


def tell(message: str) -> None:
    """Say one line on standard error."""
    print(printable(message), file=sys.stderr)
