"""Fill samples.jsonl and timing.csv, starting from whatever rounds are already saved."""

from collections import defaultdict
from itertools import product
from pathlib import Path

import msgspec
import numpy as np

from lsqbench.problems.cell import Cell
from lsqbench.problems.generate import generate
from lsqbench.runs.accuracy import Progress, saved_outcomes
from lsqbench.runs.folder import Journal, csv_lines, write_whole
from lsqbench.runs.format import SAMPLES, TIMING, TIMING_COLUMNS, Round, read_rounds
from lsqbench.scoring.attempt import ANSWERED, Status
from lsqbench.scoring.sandbox import Sandbox
from lsqbench.scoring.unit import Row
from lsqbench.solvers.naming import SolverRef
from lsqbench.study.study import Study
from lsqbench.timing.asv_bridge import asv_timer
from lsqbench.timing.memory import peak_in

Pair = tuple[Cell, SolverRef]


def fill_timing(
    folder: Path, study: Study, solvers: tuple[SolverRef, ...], sandbox: Sandbox, progress: Progress
) -> None:
    """`sandbox` measures memory, and is idle while asv measures time."""
    pairs = list(product(study.timed_cells(), solvers)) if study.rounds else []
    outcomes = _first_seed_outcomes(folder, study)
    # Time is no credit to a solver that gave no answer to this very problem.
    answering = [(cell, solver) for cell, solver in pairs if outcomes[cell, solver.name][0] in ANSWERED]
    rounds = _take_rounds(Journal(folder / SAMPLES), study, solvers, answering, progress)

    rows, held = [], None
    for done, (cell, solver) in enumerate(pairs, 1):
        status, message = outcomes[cell, solver.name]
        row = {"solver": solver.name, **vars(cell), "status": status, "message": message}
        row |= _summary(rounds[cell, solver.name])
        if "seconds" in row:
            if held != cell:
                sandbox.hold(generate, held := cell, 0)
            row["peak_bytes"] = peak_in(sandbox, solver, study.timeout)
        rows.append(row)
        progress("Memory", done, len(pairs))
    write_whole(folder / TIMING, csv_lines(TIMING_COLUMNS, rows, header=True))


def _first_seed_outcomes(folder: Path, study: Study) -> dict[tuple[Cell, str], tuple[Status, str]]:
    cells = {number: cell for number, (cell, seed) in enumerate(study.problems()) if seed == 0}
    return {
        (cells[problem], solver): (status, message)
        for problem, solver, status, message in saved_outcomes(folder)
        if problem in cells
    }


def _take_rounds(
    journal: Journal, study: Study, solvers: tuple[SolverRef, ...], pairs: list[Pair], progress: Progress
) -> dict[tuple[Cell, str], list[Round]]:
    rounds: dict[tuple[Cell, str], list[Round]] = defaultdict(list)
    for saved in read_rounds(journal.path):
        rounds[saved.cell, saved.solver].append(saved)
    if not pairs:
        return rounds
    with asv_timer(study, solvers) as measure:
        # Each round goes over the whole grid, so that a busy moment spoils one round of a few pairs at most.
        for done, (number, (cell, solver)) in enumerate(product(range(study.rounds), pairs), 1):
            taken = rounds[cell, solver.name]
            if len(taken) <= number and all(earlier.seconds for earlier in taken):
                taken.append(Round(solver.name, cell, number, *measure(solver, cell)))
                journal.append(msgspec.json.encode(taken[-1]) + b"\n")
            progress("Timing", done, study.rounds * len(pairs))
    return rounds


def _summary(rounds: list[Round]) -> Row:
    if not rounds:
        return {}
    if not rounds[-1].seconds:
        return {"status": rounds[-1].status, "message": rounds[-1].message}
    samples = [seconds for taken in rounds for seconds in taken.seconds]
    low, median, high = np.percentile(samples, [25, 50, 75]).tolist()
    return {"seconds": median, "seconds_q1": low, "seconds_q3": high, "samples": len(samples)}
