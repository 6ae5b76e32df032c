"""Fill accuracy.csv, starting from whatever rows it already has."""

import csv
from collections.abc import Callable, Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from lsqbench.runs.folder import Journal, csv_lines
from lsqbench.runs.format import ACCURACY, ACCURACY_COLUMNS, damaged
from lsqbench.scoring.attempt import Status
from lsqbench.scoring.sweep import Engine
from lsqbench.scoring.unit import Unit
from lsqbench.solvers.naming import SolverRef
from lsqbench.study.study import Study

# Told the stage, the steps done and the steps in all
Progress = Callable[[str, int, int], None]


def fill_accuracy(
    folder: Path, study: Study, solvers: tuple[SolverRef, ...], engine: Engine, progress: Progress
) -> None:
    journal = Journal(folder / ACCURACY)
    if journal.was_empty:
        journal.append(csv_lines(ACCURACY_COLUMNS, [], header=True))
    missing = np.ones((len(study.cells()) * study.seeds, len(solvers)), bool)
    try:
        for problem, solver, _, _ in saved_outcomes(folder):
            missing[problem, study.solvers.index(solver)] = False
    except (ValueError, IndexError, KeyError, TypeError, csv.Error):
        raise damaged(journal.path, "has a row that is not from this study") from None
    units = (
        Unit(number, cell, seed, tuple(compress(solvers, missing[number])))
        for number, (cell, seed) in enumerate(study.problems())
        if missing[number].any()
    )
    done = missing.size - int(missing.sum())
    progress("Scoring", done, missing.size)
    for rows in engine.sweep(units):
        journal.append(csv_lines(ACCURACY_COLUMNS, rows))
        done += len(rows)
        progress("Scoring", done, missing.size)


def saved_outcomes(folder: Path) -> Iterator[tuple[int, str, Status, str]]:
    """The problem's number, the solver, the status and the message of each saved row."""
    for row in csv.DictReader(Journal(folder / ACCURACY).lines()):
        yield int(row["problem"]), row["solver"], Status(row["status"]), row["message"]
