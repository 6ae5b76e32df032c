"""From a solver's name to its function. Naming one runs none of its code; loading it does."""

import pkgutil
import runpy
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from lsqbench.errors import InputError, unknown
from lsqbench.solvers.fit import SolverFunction
from lsqbench.solvers.table import SOLVERS
from lsqbench.text import describe, plain


@dataclass(frozen=True)
class SolverRef:
    """`name` is what tables show. `target` is a name that holds from any folder, or the function itself."""

    name: str
    target: str | SolverFunction

    def load(self) -> SolverFunction:
        if callable(self.target):
            return self.target
        try:
            function = _load(self.target)
        except (Exception, SystemExit) as error:
            raise InputError(f"The solver {self.name} cannot be loaded ({describe(error)}).") from None
        if not callable(function):
            raise InputError(f"The solver {self.name} is not a function of (X, y).")
        return function

    def source(self) -> Path | None:
        """The file that defines a user's solver, once it is loaded."""
        if callable(self.target) or self.target in SOLVERS:
            return None
        place = self.target.rpartition(":")[0]
        file = place if place.endswith(".py") else getattr(sys.modules.get(place), "__file__", None)
        return Path(file) if file else None


def name_solver(solver: str | SolverFunction, folder: Path = Path()) -> SolverRef:
    """A built-in name, `module:function`, `file.py:function` with the file relative to `folder`, or a function."""
    if callable(solver):
        return SolverRef(plain(getattr(solver, "__name__", type(solver).__name__)), solver)
    place, colon, function = str(solver).rpartition(":")
    if not colon:
        if solver not in SOLVERS:
            raise unknown("solver", solver, [*SOLVERS, "file.py:function", "module:function"])
        if obstacle := SOLVERS[solver].obstacle:
            raise InputError(f"The solver {solver} is unavailable: {obstacle}.")
    # A spreadsheet would run a name that starts like a formula.
    name = plain(f"./{solver}" if solver.startswith(("=", "+", "-", "@")) else solver)
    if not place.endswith(".py"):
        return SolverRef(name, solver)
    file = (folder / Path(place).expanduser()).resolve()
    if not file.is_file():
        raise InputError(f"The solver {name} cannot be loaded: there is no file {file}.")
    return SolverRef(name, f"{file}:{function}")


def choose(standing: Sequence[SolverRef], named: Iterable[SolverRef]) -> tuple[SolverRef, ...]:
    """What `--solver` means: new solvers join the standing ones, and naming a standing one picks only those named."""
    picked = {solver.name: solver for solver in named}
    if any(solver.name in picked for solver in standing):
        return tuple(picked.values())
    return (*standing, *picked.values())


@cache
def _load(target: str) -> object:
    if target in SOLVERS:
        import_module(SOLVERS[target].module)  # now, so that no solve pays for it
        return SOLVERS[target].function
    place, _, function = target.rpartition(":")
    if not place.endswith(".py"):
        sys.path.append(str(Path.cwd()))
        return pkgutil.resolve_name(target)
    names = _run_file(place)
    if function not in names:
        raise AttributeError(f"the file defines no {function!r}")
    return names[function]


@cache
def _run_file(file: str) -> dict[str, object]:
    sys.path.append(str(Path(file).parent))
    return runpy.run_path(file)
