"""lsqbench solvers"""

import argparse

from lsqbench.cli.options import Commands


def register(commands: Commands) -> None:
    summary = "list the built-in solvers"
    commands.add_parser("solvers", help=summary, description=summary).set_defaults(command=solvers)


def solvers(arguments: argparse.Namespace) -> int:
    from lsqbench.cli.terminal import print_table, print_text
    from lsqbench.solvers.table import DEFAULT_SOLVERS, SOLVERS

    def use(name: str) -> str:
        obstacle = SOLVERS[name].obstacle
        return f"unavailable: {obstacle}" if obstacle else "default" if name in DEFAULT_SOLVERS else "on request"

    print_table(["Solver", "Use", "What it calls"], [(name, use(name), s.summary) for name, s in SOLVERS.items()])
    print_text("Add one with --solver NAME, or your own with --solver file.py:function or module:function.")
    return 0
