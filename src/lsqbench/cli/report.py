"""lsqbench report"""

import argparse
import textwrap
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
    from lsqbench.cli.terminal import print_table, print_text
    from lsqbench.report.words import listed, percent
    from lsqbench.text import number

    header = [*(f"residual {number(residual)}" for residual in board.residuals), "wrong", "failed", "time"]
    width = max((len(text) for line in board.lines for texts in line.reach_texts for text in texts), default=0)
    rows = [
        [
            *(" ".join(text.ljust(width) for text in texts) for texts in line.reach_texts),
            line.silent_share,
            percent(line.failed, line.attempts),
            f"{line.time}{'*' * (line.time.cells < board.timed_cells)}" if line.time else "–",
        ]
        for line in board.lines
    ]
    room = COLUMNS - sum(max(map(len, column)) + 3 for column in zip(header, *rows, strict=True))
    table = []
    for line, row in zip(board.lines, rows, strict=True):
        first, *rest = textwrap.wrap(line.solver, max(room, len("solver")))
        table += [[first, *row], *([more] for more in rest)]

    reach = f"the cond up to which each solver keeps {listed(map(str, board.levels))} digits. " * bool(board.residuals)
    notes = [
        f"{'Under each residual, ' * bool(reach)}{reach}{board.scope}",
        "Wrong is silently wrong: no correct digit and no warning, where QR has a digit. Failed is no answer at all.",
        board.time_note + " A * marks fewer cells." * any(row[-1].endswith("*") for row in rows),
    ]
    print_text(board.name)
    print_table(["solver", *header], table)
    print_text()
    for note in notes:
        for text in textwrap.wrap(note, COLUMNS):
            print_text(text)
    print_text()
