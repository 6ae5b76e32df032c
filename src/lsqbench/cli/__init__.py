"""The command line, which only parses and prints. Each command imports what it needs when it runs."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from lsqbench.cli import check, compare, report, run, solvers
from lsqbench.errors import InputError
from lsqbench.text import plain

COMMANDS = (run, report, check, compare, solvers)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help).")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(
        prog="lsqbench",
        description="Which least-squares solver can you trust on this problem, and what does it cost?",
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.register(commands)
    try:
        arguments = parser.parse_args(argv)
        return arguments.command(arguments)
    except InputError as error:
        return _stop(error, 2)
    except OSError as error:
        return _stop(
            f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 2
        )
    except KeyboardInterrupt:
        return _stop("Interrupted.", 130)


def _stop(message: object, code: int) -> int:
    print(f"lsqbench: {plain(message)}", file=sys.stderr)
    return code
