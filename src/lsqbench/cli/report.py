"""lsqbench report"""

import argparse
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from lsqbench.cli.options import Commands

if TYPE_CHECKING:
    from lsqbench.report.scoreboard import Scoreboard

COLUMNS = 80


def register(commands: Commands) -> None:
    summary = "rebuild the report of a run folder"
    parser = commands.add_parser("report", help=summary, description=summary)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.set_defaults(command=report)


def report(arguments: argparse.Namespace) -> int:
    show_report(arguments.folder)
    return 0


def show_report(folder: Path) -> None:
    """Write the page, then print the scoreboard and the page's path."""
    from lsqbench.cli.terminal import print_text
    from lsqbench.runs.load import load_run

    run = load_run(folder)
    # Only now, so that a wrong folder is refused without waiting for matplotlib.
    from lsqbench.report.write import write_report

    written = write_report(run)
    for summary in written.summaries:
        _print_scoreboard(summary.scoreboard)
    print_text(f"Report: {written.path}")


def _print_scoreboard(board: "Scoreboard") -> None:
    from lsqbench.cli.terminal import print_text
    from lsqbench.report.words import wrapped

    first = board.lines[0]
    uncounted = (
        f" Not counted: the {first.attempts - first.solvable:,} of {first.attempts:,} problems where it has none."
    )
    fewer = any(line.time and line.time.cells < board.timed_cells for line in board.lines)
    notes = [
        board.scope,
        "Silently wrong is no correct digit and no warning, where QR has a digit."
        + uncounted * (first.solvable < first.attempts),
        board.time_note + " A * marks fewer cells." * fewer,
    ]
    text = "\n".join([board.name, *_table(board), "", *(wrapped(note, COLUMNS) for note in notes)])
    for line in [*text.splitlines(), ""]:
        print_text(line)


def _table(board: "Scoreboard") -> list[str]:
    """Laid out by hand, because a heading spans three columns."""
    from lsqbench.report.words import percent
    from lsqbench.text import listed, number

    width = max((len(text) for line in board.lines for texts in line.reach_texts for text in texts), default=0)

    def three(texts: Iterable[object]) -> str:
        return " ".join(str(text).ljust(max(width, 2)) for text in texts)

    rows = [
        [*(f"residual {number(residual)}" for residual in board.residuals), "silently", "no", "relative"],
        [*(three(board.levels) for _ in board.residuals), "wrong", "answer", "time"],
        *(
            [
                *map(three, line.reach_texts),
                line.silent_share,
                percent(line.failed, line.attempts),
                f"{line.time}{'*' * (line.time.cells < board.timed_cells)}" if line.time else "–",
            ]
            for line in board.lines
        ),
    ]
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    names = ["", "solver", *(line.solver for line in board.lines)]
    room = max(min(COLUMNS - sum(widths), max(map(len, names))), len("solver"))
    lines = []
    for name, row in zip(names, rows, strict=True):
        first, *rest = textwrap.wrap(name, room) or [""]
        lines += [f"{first:{room}}  {''.join(map(str.ljust, row, widths))}".rstrip(), *rest]
    lines.insert(2, "─" * (room + sum(widths)))
    if board.residuals:
        lines.insert(0, f"{'':{room}}  cond up to which it keeps {listed(map(str, board.levels))} digits")
    return lines
