"""Where each solver loses to another. One rule serves them all, this project's own solver too."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lsqbench.report.results import Results
from lsqbench.report.words import rough
from lsqbench.text import counted, duration, size

RULE = (
    "A solver loses a cell when its median is behind the best solver's by 0.3 digit (twice the error), by a factor "
    "of 2 in backward error (counted from u upward) or in memory, or by 1.25 in time. The fastest or "
    "leanest solver counts as the best there even if its answer is wrong."
)


@dataclass(frozen=True)
class Measure:
    name: str
    column: str
    # Lower is better, and `margin` times the best is a loss
    badness: Callable[[pd.DataFrame], pd.Series]
    margin: float
    text: Callable[[float], str]


@dataclass(frozen=True)
class Loss:
    measure: str
    lost: int
    cells: int
    # The widest gap in words; empty where nothing is lost
    worst: str

    @property
    def share(self) -> str:
        return f"{self.lost:,} of {counted(self.cells, 'cell')}"


MEASURES = (
    Measure("digits", "digits", lambda cells: 10 ** -cells["digits"], 10**0.3, "{:.1f}".format),
    Measure(
        "backward error",
        "backward_error",
        lambda cells: cells["backward_error"].clip(lower=cells["u"]).replace(np.inf, np.nan),
        2,
        rough,
    ),
    Measure("time", "seconds", lambda cells: cells["seconds"], 1.25, duration),
    Measure("memory", "peak_bytes", lambda cells: cells["peak_bytes"].clip(lower=1), 2, size),
)


def losses(part: Results) -> dict[str, list[Loss]]:
    """For each solver, a result for every measure on which it could be compared."""
    found: dict[str, list[Loss]] = {solver: [] for solver in part.solvers}
    for measure in MEASURES if len(part.solvers) > 1 else ():
        cells = part.cells.assign(badness=measure.badness(part.cells)).dropna(subset="badness")
        best = cells.sort_values("badness", kind="stable").drop_duplicates("cell")
        pairs = cells.merge(best, on="cell", suffixes=("", "_best"))
        pairs["behind"] = pairs["badness"] / pairs["badness_best"]
        for solver, own in pairs.groupby("solver"):
            found[str(solver)].append(_loss(part, measure, own))
    return found


def _loss(part: Results, measure: Measure, own: pd.DataFrame) -> Loss:
    lost = int((own["behind"] >= measure.margin).sum())
    text = ""
    if lost:
        worst = own.iloc[int(own["behind"].argmax())]
        ours, theirs = (measure.text(worst[measure.column + suffix]) for suffix in ("", "_best"))
        text = f"at worst {ours} against {theirs} for {worst['solver_best']} ({part.where(worst)})"
    return Loss(measure.name, lost, len(own), text)
