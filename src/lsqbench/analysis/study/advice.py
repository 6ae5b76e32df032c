"""Which solver to use along the leading problems, and why."""

import math
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby
from typing import Any

import pandas as pd

from lsqbench.analysis.study.focus import Focus, pick
from lsqbench.analysis.study.pace import relative_times
from lsqbench.analysis.study.scoreboard import reach
from lsqbench.solvers.table import SOLVERS

# Advice that falls short by less than this many digits changes no decision.
_NOTABLE_SHORTFALL = 0.5
_SQUARING = {known.description for known in SOLVERS.values() if known.forms_normal_equations}


class Weakness(Enum):
    SQUARES_COND = auto()
    TRUNCATES = auto()
    MISSES_DEFICIENCY = auto()
    NO_ANSWER = auto()


@dataclass(frozen=True)
class Stretch:
    """Neighbouring problems with the same advice. The rest is about the first of them."""

    cells: list[int]
    solvers: list[str]  # none if no solver has the digits
    # The solvers with the most digits, where no other but ours has enough; none if they have not even one
    best: list[str]
    # The solver to use just before, if it falls short here
    fallen: str | None
    weakness: Weakness | None


def stretches(focus: Focus) -> list[Stretch]:
    """From easy to hard. Each name on the axis, such as a family, starts anew."""
    names = focus.problems[focus.axis].to_dict() if focus.is_named else {}
    ours, dependable = focus.part.ours, focus.table("dependable").eq(True)
    found: list[Stretch] = []
    for (_, solvers), same in groupby(focus.picks, key=lambda cell: (names.get(cell), focus.picks[cell])):
        cells = list(same)
        digits = focus.digits.loc[cells[0]]
        before = found[-1].solvers if found and not focus.is_named else []
        fallen = next((solver for solver in before if digits[solver] < focus.needed), None)
        # In tenths, as shown, so that those that look alike are named together
        rest = (digits * 10 // 1).where(dependable.loc[cells[0]]).drop(ours if solvers else [])
        is_wanted = set(solvers) <= set(ours) and rest.max() >= 10
        best = [str(solver) for solver in rest.index[rest == rest.max()] if is_wanted]
        weakness = _weakness(focus, cells[0], fallen) if fallen else None
        # It explains nothing if the solver to use has it too.
        shared = weakness and any(_weakness(focus, cells[0], solver) == weakness for solver in solvers)
        found.append(Stretch(cells, solvers, best, fallen, None if shared else weakness))
    return found


def _weakness(focus: Focus, cell: int, solver: str) -> Weakness | None:
    cells = focus.cells
    return _weakness_in(focus, cells.iloc[int(((cells["cell"] == cell) & (cells["solver"] == solver)).argmax())])


def _weakness_in(focus: Focus, row: Any) -> Weakness | None:
    """Of a solver that has too few digits in this cell."""
    # Scaling the columns hardly changes the normal equations, so it is the scaled cond that they square.
    is_cond = focus.axis == "cond" or (10.0**-focus.needed / row["u"]) ** 0.5 < row["cond_scaled"] < math.inf
    if is_cond and not row["wide"] and focus.part.calls[row["solver"]] in _SQUARING:
        return Weakness.SQUARES_COND
    signs = {"failed": Weakness.NO_ANSWER, "truncated": Weakness.TRUNCATES, "overranked": Weakness.MISSES_DEFICIENCY}
    return next((weakness for sign, weakness in signs.items() if row[sign]), None)


def clearest_weaknesses(focus: Focus) -> list[tuple[Weakness, int, list[str]]]:
    """Each known reason for too few digits, with the first problem where most solvers have it, and those solvers."""
    short: dict[Weakness | None, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in focus.cells[focus.cells["digits_low"] < focus.needed].to_dict("records"):
        short[_weakness_in(focus, row)][row["cell"]].append(row["solver"])
    found: list[tuple[Weakness, int, list[str]]] = []
    for weakness in (weakness for weakness in Weakness if weakness in short and weakness != Weakness.NO_ANSWER):
        cell, solvers = max(short[weakness].items(), key=lambda pair: len(pair[1]))
        found.append((weakness, cell, sorted(solvers, key=focus.part.solvers.index)))
    return found


def for_all(focus: Focus) -> list[str]:
    """The solvers to use if one must serve every leading problem."""
    times = relative_times(focus.cells)[1]
    worst = focus.digits.where(focus.table("dependable").eq(True), 0).min()
    return pick(
        sorted(times, key=times.__getitem__), {str(s): d for s, d in worst.items()}, focus.needed, focus.part.ours
    )


def shortfalls(focus: Focus) -> pd.DataFrame:
    """The cells outside the focus where its advice, followed there too, gives too few digits."""
    cells = focus.cells
    named = cells[[solver in focus.picks[cell] for cell, solver in cells[["cell", "solver"]].to_numpy()]]
    followed = focus.part.cells.merge(named[["solver", *focus.free]])
    return followed[followed["digits_low"] <= focus.needed - _NOTABLE_SHORTFALL]


def with_least_residual(focus: Focus) -> tuple[float, list[str], float] | None:
    """That residual, and the solvers other than ours that keep the digits furthest there, and up to which cond.

    None unless that is further than any of them does on the leading problems.
    """
    part, others = focus.part, [solver for solver in focus.part.solvers if solver not in focus.part.ours]
    if focus.axis != "cond" or "residual" not in part.varied or not others:
        return None
    cells = part.hold(["cond", "residual"])
    least = cells["residual"].min()
    calm, leading = (
        {s: reach(own[own["solver"] == s].set_index("cond")["digits_low"], focus.needed) or 0 for s in others}
        for own in (cells[cells["residual"] == least], focus.cells)
    )
    furthest = max(calm.values())
    return (least, [s for s in others if calm[s] == furthest], furthest) if furthest > max(leading.values()) else None


def wider_arithmetic(focus: Focus) -> list[str]:
    """The solvers that compute float32 input in float64.

    Two digits more than both QR in float32 and the stable bound, on most hard cells, cannot be luck.
    """
    hard = focus.part.cells.query("dtype == 'float32' and cond_scaled >= 5e3 and stable_digits < 4 and qr_digits < 5")
    hard = hard[(hard["truncated"] == 0) & (hard["failed"] == 0)]
    leads = (hard["digits"] - hard[["qr_digits", "stable_digits"]].max(axis=1)).groupby(hard["solver"]).median()
    return [solver for solver in focus.part.solvers if leads.get(solver, 0) >= 2]
