"""A study from start to finish: score, then time, into a run folder."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from lsqbench.runs.accuracy import Progress, fill_accuracy
from lsqbench.runs.example import fit_examples
from lsqbench.runs.folder import claim, write_json
from lsqbench.runs.format import EXAMPLE, FORMAT, MANIFEST, Manifest
from lsqbench.runs.timing import fill_timing
from lsqbench.scoring.environment import observe
from lsqbench.scoring.isolated import load_solvers
from lsqbench.scoring.sandbox import Sandbox
from lsqbench.scoring.sweep import Terms, admit, dask_engine, local_engine
from lsqbench.solvers.naming import SolverRef
from lsqbench.study.files import require_room
from lsqbench.study.study import Study
from lsqbench.timing.asv_bridge import describe_machine


@dataclass(frozen=True)
class Outcome:
    folder: Path
    was_finished: bool


def run_study(
    study: Study,
    solvers: tuple[SolverRef, ...],
    *,
    out: Path | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> Outcome:
    """Measure whatever the folder still lacks. `solvers` stand in for the study's own list."""
    study = msgspec.structs.replace(study, solvers=tuple(solver.name for solver in solvers))
    require_room(study, jobs)
    with Sandbox(study.threads) as sandbox:
        load_solvers(sandbox, solvers)
        environment = sandbox.call(observe, solvers)
        terms = Terms(solvers, environment, study.threads, study.timeout)
        with claim(Manifest(FORMAT, study, environment, describe_machine(), _now()), out) as (
            folder,
            manifest,
        ):
            if manifest.finished:
                return Outcome(folder, was_finished=True)
            write_json(folder / EXAMPLE, sandbox.call(fit_examples))
            with dask_engine(terms, scheduler) if scheduler else local_engine(terms, jobs) as engine:
                fill_accuracy(folder, study, solvers, engine, progress)
            admit(sandbox, terms)  # asv is about to load the solvers anew
            fill_timing(folder, study, solvers, sandbox, progress)
            write_json(folder / MANIFEST, msgspec.structs.replace(manifest, finished=_now()))
    return Outcome(folder, was_finished=False)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
