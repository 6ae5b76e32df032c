"""Speed and accuracy of the solvers of a study: study.toml here, or the file that LSQBENCH_STUDY names.

asv may fork after importing this, so importing it runs no solver's code and no BLAS.
"""

import math
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import lsqbench.solvers.library  # noqa: F401 - once here, and not in every fork
from lsqbench.engine import solving  # by its module, or asv would take Solve for a benchmark of this suite
from lsqbench.engine.bench import Bench
from lsqbench.engine.sandbox import Interpreter
from lsqbench.engine.sweep import Terms, Unit, local_workers
from lsqbench.errors import Unscorable
from lsqbench.problems.cell import Cell
from lsqbench.runs.survey import survey
from lsqbench.scoring.metrics import MEASURES
from lsqbench.study.files import read_study
from lsqbench.study.grid import Grid

from . import _commit

Method = TypeVar("Method", bound=Callable[..., Any])

_commit.install_this_commit()
_plan = read_study(Path(os.environ.get("LSQBENCH_STUDY") or Path(__file__).with_name("study.toml")))
if _plan.study.files or _plan.generators():
    with Bench(_plan.study.timeout, []) as _bench:
        _plan = survey(_plan, _bench)
# asv discovers benchmarks on the new commit, and shows what goes wrong there. If both commits are at fault, it stops.
_discovering = sys.argv[1:2] == ["discover"]
_faults = _commit.faults(_plan, discovering=_discovering)
if _discovering and _faults:
    sys.exit("\n".join(f"lsqbench: {fault}" for fault in _faults.values()))

_study, _solvers = _plan.study, {solver.name: solver for solver in _plan.solvers}
_timed = Grid(_study.timed_cells())
_timed_cells = {_timed.values(cell): cell for cell in _timed.cells}
_groups = Grid(cell for cell in _study.cells() if not cell.obstacle()).groups()


def _benchmark(pretty_name: str, params: dict[str, list[str]], **attributes: Any) -> Callable[[Method], Method]:
    def decorate(method: Method) -> Method:
        vars(method).update(attributes, pretty_name=pretty_name, params=list(params.values()), param_names=list(params))
        return method

    return decorate


_by_solver = _benchmark(
    "2 if it cannot be loaded, answers nothing or fails when timed; else 1", {"solver": list(_solvers)}, unit=""
)


@cache
def _warmed_up(name: str, cell: Cell) -> solving.Solve | None:
    """asv reruns `setup` before every call. The one solve here keeps a failure from being timed."""
    solving.settle_allocator()
    with suppress(Unscorable):
        solver, problem = _solvers[name].load(), _plan.source(cell, 0)()
        solving.thread_pools().limit(limits=_study.threads)
        _end_idle_threads()
        if solving.attempt(solver, problem).coef is not None:
            warnings.simplefilter("ignore")  # printing them is not the solver's time
            return solving.Solve(solver, problem)
    return None


def _end_idle_threads() -> None:
    """Setting OpenBLAS's thread count starts its whole pool, which spins and can double a time. A fork ends it."""
    if not (child := os.fork()):
        os._exit(0)
    os.waitpid(child, 0)


def _set_up_solve(solver: str, *values: str) -> None:
    if solver in _faults or values not in _timed_cells or not (solve := _warmed_up(solver, _timed_cells[values])):
        raise NotImplementedError  # asv's way to skip
    Speed.solve = solve
    solve.setup()


class Speed:
    version = f"generators {_study.generators}, {_study.threads} threads, undisturbed"
    solve: solving.Solve

    # asv's test takes samples as independent, which those from one process and one moment are not.
    @_benchmark(
        "Time of one solve",
        {"solver": list(_solvers)}
        | {n: list(dict.fromkeys(c)) for n, c in zip(_timed.names, zip(*_timed_cells, strict=True), strict=True)},
        setup=_set_up_solve,
        rounds=10,
        repeat=1,
        warmup_time=0,
        timeout=30 + 2 * _study.timeout,
    )
    def time_solve(self, solver: str, *values: str) -> None:
        self.solve.time_solve()

    @_by_solver
    def track_cannot_be_measured(self, solver: str) -> float:
        return 1.0 + (solver in _faults)


class Accuracy:
    version = f"generators {_study.generators}, {_study.seeds} seeds, by allowance and midrange"

    def setup_cache(self) -> dict[tuple[str, ...], float]:
        """The sweep of `lsqbench run`, once for each commit."""
        from lsqbench.analysis.comparing.tracking import tracked_values

        terms = Terms(_study.timeout, (Interpreter(_study.threads),), {})
        solvers = tuple(solver for solver in _plan.solvers if solver.name not in _faults)
        units = (Unit(0, *problem, _plan.source(*problem), (solvers,)) for problem in _study.problems())
        with local_workers(terms, 1) as workers:
            rows = [row for ((own, _),) in workers.sweep(units) for row in own if "hash" in row]
        return tracked_values(rows, _groups, _study.seeds) if rows else {}

    setup_cache.timeout = 600 + _study.most_attempts() * _study.timeout  # type: ignore[attr-defined]

    @_benchmark(
        "Digits lost: a factor of 1.1 is the allowance",
        {"solver": list(_solvers), "measure": list(MEASURES), "attempts": [group.label for group in _groups]},
        unit="",
    )
    def track_digits_lost(self, values: dict[tuple[str, ...], float], *key: str) -> float:
        return values.get(key, math.nan)

    @_by_solver
    def track_cannot_be_measured(self, values: object, solver: str) -> float:
        return 1.0 + (solver in _faults)

    @_benchmark("The generators' versions", {}, unit="")
    def track_generator_changed_so_nothing_is_comparable(self, values: object) -> float:
        """`asv continuous` gives both commits the new one's `version`, and would compare across generators."""
        return 2.0 ** sum(_study.generators.values())
