"""A solver's own peak memory: what it allocates, native code included, beyond the problem that it is given."""

import tempfile
from contextlib import suppress
from pathlib import Path

from lsqbench.problems.generate import Problem
from lsqbench.scoring.sandbox import Crashed, Sandbox
from lsqbench.solvers.fit import SolverFunction
from lsqbench.solvers.naming import SolverRef


def peak_in(sandbox: Sandbox, solver: SolverRef, timeout: float) -> int | None:
    """Bytes, on the problem that the sandbox holds; None if the solver gives no answer."""
    with suppress(TimeoutError, Crashed):
        return sandbox.call(_peak_of, solver, timeout=10 + 5 * timeout)
    return None


def _peak_of(problem: Problem, solver: SolverRef) -> int | None:
    try:
        return peak_bytes(solver.load(), problem)
    except BaseException:  # the accuracy table has what it raised
        return None


def peak_bytes(solver: SolverFunction, problem: Problem) -> int:
    # tracemalloc would miss numpy.linalg's work space, and the resident size would miss reused memory.
    import memray

    # The first call sets up BLAS's buffers, which belong to the process and not to a solve.
    solver(problem.X.copy(), problem.y.copy())
    X, y = problem.X.copy(), problem.y.copy()
    with tempfile.TemporaryDirectory(prefix="lsqbench-") as scratch:
        capture = Path(scratch, "capture")
        with memray.Tracker(capture, file_format=memray.FileFormat.AGGREGATED_ALLOCATIONS):
            solver(X, y)
        return memray.FileReader(capture).metadata.peak_memory
