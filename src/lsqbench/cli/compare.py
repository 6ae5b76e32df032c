"""lsqbench compare"""

from lsqbench.cli.options import Commands


def register(commands: Commands) -> None:
    commands.add_parser("compare")
