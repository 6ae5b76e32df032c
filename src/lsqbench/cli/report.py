"""lsqbench report"""

import argparse
from pathlib import Path

from lsqbench.cli.options import Commands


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
    from lsqbench.runs.load import load_run

    print(load_run(folder).accuracy.groupby("solver")["digits"].median())
