"""Printing. Nothing that is printed is read as markup."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID
from rich.table import Table

from lsqbench.text import plain


def console(*, stderr: bool = False) -> Console:
    # A pipe or a log has no width to wrap to.
    stream = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 1000)


def print_text(text: str = "") -> None:
    console().print(plain(text), soft_wrap=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title in header:
        table.add_column(plain(title), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console().print(table)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage on a terminal, and a line for each quarter of it in a log."""
    errors = console(stderr=True)
    # Redrawn only between measurements: a refresh thread would run beside the timings.
    bars = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=errors,
        auto_refresh=False,
        disable=not errors.is_terminal,
    )
    tasks: dict[str, TaskID] = {}
    shown: dict[str, int] = {}

    def update(stage: str, done: int, total: int) -> None:
        step = done * (200 if errors.is_terminal else 4) // total
        if shown.get(stage) == step:
            return
        shown[stage] = step
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage, total=total)
        bars.update(tasks[stage], completed=done, refresh=True)
        if not errors.is_terminal:
            errors.print(f"{stage}: {done} of {total}")

    with bars:
        yield update
