"""How a calculation reports its progress, and the bar that shows it on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Called with the stage's name, the steps done, and the steps in all where that is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    pass


@contextmanager
def progress_bar(is_quiet: bool = False) -> Iterator[Progress]:
    if is_quiet or not sys.stderr.isatty():
        yield silent
        return
    import rich.console
    import rich.progress

    columns = (*rich.progress.Progress.get_default_columns(), rich.progress.MofNCompleteColumn())
    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(*columns, console=console, transient=True) as bar:
        task, current = bar.add_task("Starting", total=None), ""

        def show(stage: str, done: int, total: int | None) -> None:
            nonlocal current
            if stage != current:
                current = stage
                bar.reset(task, description=stage, total=total)
            bar.update(task, completed=done)

        yield show
