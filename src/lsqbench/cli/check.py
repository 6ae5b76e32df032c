"""lsqbench check"""

from lsqbench.cli.options import Commands


def register(commands: Commands) -> None:
    commands.add_parser("check")
