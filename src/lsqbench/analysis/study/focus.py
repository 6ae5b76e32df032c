"""The problems that a report leads with. Its answer, first figure and scoreboard all read these same numbers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from lsqbench.analysis.choice import choose
from lsqbench.analysis.study.pace import speed_orders
from lsqbench.analysis.study.results import Results

# Half of what each precision holds
NEEDED = {"float64": 8, "float32": 4}
# Another axis leads in place of cond only if it moves the digits by so many more.
_COND_HEAD_START = 2


@dataclass(frozen=True)
class Focus:
    """`cells` differ only in `axis`, and within a family in cond. A solver's digits are those of its worst seed."""

    part: Results
    axis: str
    cells: pd.DataFrame

    @property
    def needed(self) -> int:
        return NEEDED[self.part.dtype]

    @property
    def free(self) -> list[str]:
        return _free(self.axis)

    @property
    def is_named(self) -> bool:
        """Whether the axis has names, such as files, and not numbers that run from easy to hard."""
        return isinstance(self.part.order[self.axis][0], str)

    @property
    def setting(self) -> dict[str, Any]:
        return {} if self.part.is_of_files else self.part.setting(self.cells, but=self.free)

    @cached_property
    def problems(self) -> pd.DataFrame:
        return self.cells.drop_duplicates("cell").set_index("cell")

    @cached_property
    def digits(self) -> pd.DataFrame:
        return self.table("digits_low")

    @cached_property
    def seconds(self) -> pd.DataFrame:
        return self.table("seconds")

    @cached_property
    def silent(self) -> pd.DataFrame:
        """Whether any seed is silently wrong."""
        return self.table("silently_wrong") > 0

    @cached_property
    def picks(self) -> dict[int, list[str]]:
        return picks(self.part, self.cells)

    @property
    def reached(self) -> pd.Series:
        """For each solver, the number of problems on which it has the digits."""
        return (self.digits >= self.needed).sum()

    @property
    def digits_behind(self) -> pd.DataFrame:
        """The best solver on each problem; infinite with no correct digit, which is close to nothing."""
        return self.digits.rsub(self.digits.max(axis=1), axis=0).where(self.digits >= 1, math.inf)

    @property
    def slowdowns(self) -> pd.DataFrame:
        """Against the fastest that has the digits on each problem; infinite without the digits or a time."""
        seconds = self.seconds.where(self.digits >= self.needed)
        return seconds.div(seconds.min(axis=1), axis=0).fillna(math.inf)

    def table(self, column: str) -> pd.DataFrame:
        """A row for each problem and a column for each solver."""
        return self.cells.pivot(index="cell", columns="solver", values=column).reindex(columns=self.part.solvers)


@lru_cache(maxsize=8)  # the words and the figures both ask
def focus_of(part: Results) -> Focus:
    if part.is_of_files:
        return Focus(part, "file", part.cells)
    if "family" in part.varied:
        axis = "family"
    else:
        axis = max(part.varied, key=lambda axis: _sway(part, axis), default="cond" if part.order["cond"] else "family")
    return Focus(part, axis, part.hold(_free(axis)))


def picks(part: Results, cells: pd.DataFrame) -> dict[int, list[str]]:
    """The solvers to use in each of these cells; none where no solver has the digits."""
    orders, ours = speed_orders(part), part.ours
    digits: dict[tuple[int, int], dict[str, float]] = {}
    for cell, kind, solver, low, dependable in cells[["cell", "kind", "solver", "digits_low", "dependable"]].to_numpy():
        digits.setdefault((cell, kind), {})[solver] = low if dependable else 0
    return {
        cell: pick(orders[kind], {s: own[s] for s in part.solvers if s in own}, NEEDED[part.dtype], ours)
        for (cell, kind), own in digits.items()
    }


def pick(order: Sequence[str], digits: Mapping[str, float], needed: float, ours: Sequence[str]) -> list[str]:
    """lsqbench is the judge, so its own solvers are named only where no other has the digits."""
    others = {solver: count for solver, count in digits.items() if solver not in ours}
    return choose(order, others, needed) or choose(order, digits, needed)


def _free(axis: str) -> list[str]:
    return [axis, "cond"] if axis == "family" else [axis]


def _sway(part: Results, axis: str) -> float:
    digits = part.hold([axis]).groupby("solver")["digits"]
    return float((digits.max() - digits.min()).max()) + _COND_HEAD_START * (axis == "cond")
