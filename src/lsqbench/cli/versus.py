"""lsqbench versus"""

import argparse
import tempfile
from pathlib import Path

from lsqbench.cli.compare import show_comparison
from lsqbench.cli.options import Commands, add_study_options
from lsqbench.cli.run import chosen_study


def register(commands: Commands) -> None:
    summary = "run a study in two environments, and compare the runs"
    parser = commands.add_parser(
        "versus",
        help=summary,
        description=f"{summary}. Each side is a quoted list of: current, a requirement, a requirements.txt, "
        "threads=N, kernel=NAME.",
        epilog='example: lsqbench versus "numpy==1.26.4 scipy==1.11.4" current --quick',
    )
    parser.add_argument("base", metavar="BASE")
    parser.add_argument("new", metavar="NEW")
    add_study_options(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="for both runs and the comparison")
    parser.set_defaults(command=versus)


def versus(arguments: argparse.Namespace) -> int:
    from lsqbench.cli.terminal import console
    from lsqbench.comparing.sides import measure, parse_side, prepare
    from lsqbench.runs.folder import new_folder
    from lsqbench.solvers.table import SOLVERS

    sides = {"base": parse_side(arguments.base), "new": parse_side(arguments.new)}
    _, solvers = chosen_study(arguments)
    packages = [SOLVERS[solver.name].package for solver in solvers if solver.name in SOLVERS]
    options = [f"--jobs={arguments.jobs}", *(f"--solver={solver}" for solver in arguments.solver)]
    options += ["--quick"] * arguments.quick + [f"--study={arguments.study}"] * bool(arguments.study)
    log = console(stderr=True)
    with tempfile.TemporaryDirectory(prefix="lsqbench-") as scratch:
        # Both first, so that a mistake in the second costs no run.
        log.print("Preparing the environments")
        pythons = {name: prepare(side, Path(scratch, name), packages) for name, side in sides.items()}
        folder = arguments.out or new_folder("versus")
        for name, side in sides.items():
            log.print(f"Running the {name} side")
            if code := measure(side, pythons[name], [*options, f"--out={folder / name}"]):
                return max(code, 2)  # 1 would read as a regression
    return show_comparison(folder / "base", folder / "new", folder)
