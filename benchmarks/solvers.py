"""Speed and accuracy of the solvers of a study: study.toml here, or the file that LSQBENCH_STUDY names."""

import os
import warnings
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from threadpoolctl import threadpool_limits

from lsqbench import InputError, Problem, exact_solution
from lsqbench.problems.cell import Cell
from lsqbench.problems.generate import GENERATOR_VERSION, generate
from lsqbench.scoring.attempt import attempt
from lsqbench.scoring.metrics import MAX_DIGITS, digits, relative_error
from lsqbench.solvers.fit import SolverFunction
from lsqbench.solvers.naming import name_solver
from lsqbench.study.files import read_study
from lsqbench.timing.grid import Grid

# asv judges by a plain ratio, which rounding alone would trip on values nearer to 0.
LEAST_DIGITS_LOST = 3.0

_file = Path(os.environ.get("LSQBENCH_STUDY") or Path(__file__).with_name("study.toml"))
_study = read_study(_file)
_timed = Grid(_study.solvers, _study.timed_cells())
_scored = Grid(_study.solvers, [cell for cell in _study.cells() if not cell.obstacle()])

# Loaded before asv forks, so that each import is paid for once.
_solvers: dict[str, SolverFunction | InputError] = {}
for _name in _study.solvers:
    try:
        _solvers[_name] = name_solver(_name, _file.parent).load()
    except InputError as _error:
        _solvers[_name] = _error
threadpool_limits(_study.threads)

# So are the problems to time, where they are small.
_timed_problem = cache(partial(generate, seed=0))
if sum(cell.rows * cell.cols for cell in _study.timed_cells()) < 2e7:
    for _timed_cell in _study.timed_cells():
        _timed_problem(_timed_cell)


def _cell(grid: Grid, labels: tuple[str, ...]) -> Cell:
    if (cell := grid.cell(labels)) is None:
        raise NotImplementedError("not a cell of the study")  # asv's way to skip
    return cell


@cache
def _solved_once(solver: str, cell: Cell) -> tuple[SolverFunction, Problem]:
    """asv reruns `setup` before every call. The one solve here warms up, and keeps a failure from being timed."""
    function, problem = _solvers[solver], _timed_problem(cell)
    if isinstance(function, InputError):
        raise NotImplementedError(str(function))
    if (first := attempt(function, problem.X, problem.y)).coef is None:
        raise NotImplementedError(first.message)
    warnings.simplefilter("ignore")  # printing them is not the solver's time
    return function, problem


class Speed:
    params, param_names = _timed.params, _timed.names
    version = f"generator {GENERATOR_VERSION}, {_study.threads} threads"
    # asv's test takes samples as independent, which those from one process and one moment are not.
    rounds, repeat = 10, 1
    warmup_time = 0
    timeout = 60 + 4 * _study.timeout

    def setup(self, solver: str, *labels: str) -> None:
        self.solve, problem = _solved_once(solver, _cell(_timed, labels))
        self.X, self.y = problem.X.copy(), problem.y.copy()  # a solver may overwrite them

    def time_solve(self, solver: str, *labels: str) -> None:
        self.solve(self.X, self.y)

    time_solve.pretty_name = "Time of one solve"  # type: ignore[attr-defined]


class Accuracy:
    params, param_names = _scored.params, _scored.names
    version = f"generator {GENERATOR_VERSION}, {_study.seeds} seeds"
    unit = "digits lost"
    timeout = 60 + _study.seeds * _study.timeout

    def setup(self, solver: str, *labels: str) -> None:
        self.cell = _cell(_scored, labels)

    def track_digits_lost(self, solver: str, *labels: str) -> float:
        """16 − correct digits, averaged over the seeds. No answer loses all 16: asv would let a NaN pass."""
        return max(LEAST_DIGITS_LOST, fmean(MAX_DIGITS - self._digits(solver, seed) for seed in range(_study.seeds)))

    track_digits_lost.pretty_name = "Digits lost, of 16"  # type: ignore[attr-defined]

    def _digits(self, solver: str, seed: int) -> float:
        function, problem = _solvers[solver], generate(self.cell, seed)
        coef = None if isinstance(function, InputError) else attempt(function, problem.X, problem.y, seed).coef
        return 0.0 if coef is None else digits(relative_error(coef, exact_solution(problem.X, problem.y)))
