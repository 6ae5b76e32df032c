"""The problem behind a row of a run."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lsqbench.engine.sandbox import Crashed, Interpreter, Sandbox
from lsqbench.errors import InputError
from lsqbench.problems.cell import Cell
from lsqbench.problems.families import generator_version, is_users
from lsqbench.problems.problem import Problem
from lsqbench.study.study import Study


def replay(study: Study, row: Mapping[str, Any], folder: Path) -> Problem:
    cell = Cell.of(row)
    if not isinstance(row["hash"], str):
        raise InputError(f"That row has no problem behind it. {row['message']}")
    is_built_in = cell.family is not None and not is_users(cell.family)
    if is_built_in and study.generators.get(str(cell.family), 1) != generator_version(str(cell.family)):
        raise InputError(f"That run's {cell.family} problems come from another version of lsqbench's generator.")
    # As the run made it: on one thread, and with the user's generator kept out of this process.
    sandbox = Sandbox.warm(Interpreter(), "lsqbench.study.sources")
    try:
        problem = sandbox.call(study.source(cell, int(row["seed"]), folder))
    except Crashed:
        raise InputError("The process that makes the problem keeps dying.") from None
    finally:
        (sandbox.rest if is_built_in else sandbox.close)()
    if problem.hash != row["hash"]:
        if not is_built_in:
            raise InputError(f"{cell.family} now gives another problem than the one that the run solved.")
        warnings.warn("This BLAS rounds differently, so the problem differs in its last bits.", stacklevel=3)
    return problem
