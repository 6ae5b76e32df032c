"""Run the asv suite in this environment, with no git and no machine file.

asv does not export what is used here, so its version is bounded and no other module imports it.
"""

import hashlib
import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import msgspec
import psutil
import tomli_w
from asv import runner, util
from asv.config import Config
from asv.environment import ExistingEnvironment

from lsqbench.errors import InputError
from lsqbench.problems.cell import Cell
from lsqbench.scoring.attempt import Status
from lsqbench.scoring.sandbox import thread_variables
from lsqbench.solvers.naming import SolverRef
from lsqbench.study.study import Study
from lsqbench.text import plain
from lsqbench.timing.grid import Grid

BENCHMARK = "solvers.Speed.time_solve"
# The least and the most calls in a round, and the seconds after which it stops
REPEAT = (3, 10, 0.02)

# One round of one solver on one cell: a status, a message, and the seconds of each call
Timer = Callable[[SolverRef, Cell], tuple[Status, str, list[float]]]


def describe_machine() -> dict[str, str]:
    """Times are comparable only where all of this is the same. The host's name is kept as a digest."""
    return {
        "cpu": util.get_cpu_info(),
        "cores": str(psutil.cpu_count()),
        "system": f"{platform.system()} {platform.machine()}",
        "host": hashlib.sha256(platform.node().encode()).hexdigest()[:12],
    }


@contextmanager
def asv_timer(study: Study, solvers: Sequence[SolverRef]) -> Iterator[Timer]:
    targets = tuple(str(solver.target) for solver in solvers)
    grid = Grid(targets, study.timed_cells())
    with tempfile.TemporaryDirectory(prefix="lsqbench-") as scratch:
        file = Path(scratch, "study.toml")
        file.write_text(tomli_w.dumps(msgspec.to_builtins(study) | {"solvers": targets}), encoding="utf-8")
        server = _start_server(file, study.threads)

        def measure(solver: SolverRef, cell: Cell) -> tuple[Status, str, list[float]]:
            # Named by its position, as asv's runner names one combination of a benchmark.
            name = f"{BENCHMARK}-{grid.position(str(solver.target), cell)}"
            benchmark = {"name": name, "params": [], "timeout": 10 + 5 * study.timeout}
            try:
                result = runner.run_benchmark(benchmark, server, profile=False, extra_params={"repeat": REPEAT})
            except util.UserError:
                if server.interrupted:  # asv's word for Ctrl-C
                    raise KeyboardInterrupt from None
                raise InputError("asv's process was killed; run the same command again to resume.") from None
            if samples := result.samples[0]:
                return Status.OK, "", samples
            status = (
                Status.TIMEOUT
                if result.errcode == util.TIMEOUT_RETCODE
                else Status.CRASHED
                if result.errcode < 0
                else Status.FAILED
            )
            return status, plain(f"Under asv: {result.stderr.rpartition(chr(10))[2][:200]}"), []

        try:
            yield measure
        finally:
            server.interrupt()  # or it prints what the solvers printed
            server.close()


def _start_server(study_file: Path, threads: int) -> runner.Spawner:
    variables = thread_variables(threads) | {
        "LSQBENCH_STUDY": str(study_file),
        "LSQBENCH_PARENT": str(os.getpid()),
        # asv drops PYTHONPATH, where users' modules may be.
        "ASV_PYTHONPATH": os.environ.get("PYTHONPATH", ""),
    }
    config = Config()
    config.env_dir = str(study_file.parent)
    environment = ExistingEnvironment(
        config, sys.executable, {}, {("nobuild", name): value for name, value in variables.items()}
    )
    spec = find_spec("lsqbench.benchmarks")
    assert spec and spec.origin
    server = runner.get_spawner(environment, str(Path(spec.origin).parent), "forkserver")
    server.preimport()
    return server
