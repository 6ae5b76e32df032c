"""Everything that differs between two runs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lsqbench.analysis.comparing.accuracy import accuracy_changes
from lsqbench.analysis.comparing.changes import Change, Direction, worst_first
from lsqbench.analysis.comparing.cost import memory_changes, time_changes, time_pairs
from lsqbench.analysis.comparing.pairs import CellNumbers, paired
from lsqbench.analysis.comparing.rule import counted_digits, kept_digits
from lsqbench.engine.environment import differences
from lsqbench.errors import InputError
from lsqbench.problems.cell import Cell
from lsqbench.problems.families import is_users
from lsqbench.runs.format import ACCURACY_COLUMNS
from lsqbench.runs.load import Run
from lsqbench.scoring.attempt import ANSWERED
from lsqbench.solvers.table import is_as_shipped

# A mean so many standard errors from 0 is no chance.
CONSISTENT = 4.0


@dataclass(frozen=True)
class Overall:
    """One solver over all the cells that both runs have."""

    solver: str
    digits_gained: float  # where either run has a digit
    is_identical: bool
    is_consistent: bool | None  # None unless the problems were the very same
    time_ratio: float | None


@dataclass(frozen=True)
class Comparison:
    base: Run
    new: Run
    differences: dict[str, tuple[str, str]]
    changes: list[Change]
    overall: list[Overall]
    only_base: list[Cell]
    only_new: list[Cell]
    new_solvers: list[str]
    other_problems: list[Cell]  # in both runs, but from another generator or another file
    attempts: int
    identical_attempts: int  # on the very same problem
    times: pd.DataFrame  # from `time_pairs`

    @property
    def regressed(self) -> bool:
        return any(change.direction == Direction.WORSE for change in self.changes)


def compare(base: Run, new: Run) -> Comparison:
    numbers = CellNumbers()
    cells = numbers.cells
    old_attempts, new_attempts = (_attempts(run, numbers) for run in (base, new))
    pairs = paired(old_attempts, new_attempts, ["seed"])
    other = [n for n in pairs.loc[pairs["hash"] != pairs["hash_base"], "cell"].unique() if _remade(cells[n], base, new)]
    pairs = pairs[~pairs["cell"].isin(other)]
    if pairs.empty:
        why = "their files or generators differ" if other else "they have no solver and cell in common"
        raise InputError(f"Nothing in {base.path} and {new.path} can be compared: {why}.")

    def shared(table: pd.DataFrame) -> pd.DataFrame:
        return numbers.added_to(table).loc[lambda own: own["cell"].isin(pairs["cell"])]

    ours, theirs = ({f"machine's {key}": value for key, value in run.manifest.machine.items()} for run in (base, new))
    # The yardstick is Python code.
    same_machine = ours == theirs and base.manifest.environment.python == new.manifest.environment.python
    times = time_pairs(shared(base.samples), shared(new.samples), same_machine=same_machine)
    costs = paired(shared(base.timing), shared(new.timing))
    changes = [
        *_absences(old_attempts, new_attempts, new.manifest.study.calls),
        *accuracy_changes(pairs, cells),
        *_lost_when_timed(costs, pairs, cells),
        *time_changes(times, cells),
        *memory_changes(costs, cells),
    ]
    old_cells, new_cells = set(old_attempts["cell"]), set(new_attempts["cell"])
    return Comparison(
        base,
        new,
        differences(_setting(base, new) | ours, _setting(new, base) | theirs),
        worst_first(changes),
        [_overall(str(s), own, times[times["solver"] == s]) for s, own in pairs.groupby("solver", sort=False)],
        only_base=[cells[number] for number in sorted(old_cells - new_cells)],
        only_new=[cells[number] for number in sorted(new_cells - old_cells)],
        new_solvers=sorted(set(new_attempts["solver"]) - set(old_attempts["solver"])),
        other_problems=[cells[number] for number in other],
        attempts=len(pairs),
        identical_attempts=int((pairs["hash"] == pairs["hash_base"]).sum()),
        times=times,
    )


def _setting(run: Run, other: Run) -> dict[str, str]:
    """Its environment, and what its solvers are. Digests from different formats say nothing."""
    facts, calls = run.manifest.environment.facts(), run.manifest.study.calls
    if run.manifest.format != other.manifest.format:
        facts = {label: value for label, value in facts.items() if not label.startswith("source of")}
    return facts | {f"solver {name}": call for name, call in calls.items() if name in other.manifest.study.calls}


def _attempts(run: Run, numbers: CellNumbers) -> pd.DataFrame:
    """A solver that was skipped on a problem that could be made gave no answer to it."""
    attempts = numbers.added_to(run.accuracy.loc[run.accuracy["hash"].notna(), list(ACCURACY_COLUMNS)])
    kept = kept_digits(attempts)
    return attempts.join([kept.add_suffix(" kept"), counted_digits(kept, attempts).add_suffix(" counted")])


def _remade(cell: Cell, base: Run, new: Run) -> bool:
    """Whether other bits mean another problem. From one built-in generator, they are only another BLAS's rounding."""
    if cell.file or is_users(cell.family):
        return True
    return len({run.manifest.study.generators.get(str(cell.family), 1) for run in (base, new)}) > 1


def _absences(base: pd.DataFrame, new: pd.DataFrame, calls: dict[str, str]) -> Iterator[Change]:
    """A solver that is gone, or answers nothing. A built-in one that never did is a baseline, and not under test."""
    had, has = (table["status"].isin(ANSWERED).groupby(table["solver"], sort=False).any() for table in (base, new))
    for solver in had.index.difference(has.index):
        yield Change(Direction.WORSE, "presence", solver, (), ("present",), ("missing",), math.inf)
    for solver in (solver for solver in has.index[~has] if not is_as_shipped(calls.get(solver, "")) or had.get(solver)):
        first = new[new["solver"] == solver].iloc[0]
        before = "some" if had.get(solver) else "none"
        yield Change(
            Direction.WORSE, "answers", solver, (), (before,), ("none",), math.inf, None, first.name, first["message"]
        )


def _lost_when_timed(costs: pd.DataFrame, pairs: pd.DataFrame, cells: Sequence[Cell]) -> Iterator[Change]:
    """It answered the first seed, and then hung, crashed or raised on it when timed, as it had not before."""
    first = pairs.loc[(pairs["seed"] == 0) & pairs["status"].isin(ANSWERED), ["solver", "cell"]]
    costs = costs.merge(first)
    for pair in costs[costs["status_base"].isin(ANSWERED) & ~costs["status"].isin(ANSWERED)].to_dict("records"):
        states = (pair["status_base"],), (pair["status"],)
        yield Change(
            Direction.WORSE, "when timed", pair["solver"], (cells[pair["cell"]],), *states, 16, cause=pair["message"]
        )


def _overall(solver: str, pairs: pd.DataFrame, times: pd.DataFrame) -> Overall:
    before, after = (pairs[column].fillna(0) for column in ("digits_base", "digits"))
    gains = (after - before)[np.maximum(before, after) >= 1]
    consistent = len(gains) > 1 and bool(abs(gains.mean()) > CONSISTENT * gains.sem())
    return Overall(
        solver,
        float(gains.mean()) if len(gains) else 0.0,
        before.equals(after),
        consistent if (pairs["hash"] == pairs["hash_base"]).all() else None,
        float(np.exp(np.log(times["best"] / times["best_base"]).mean())) if len(times) else None,
    )
