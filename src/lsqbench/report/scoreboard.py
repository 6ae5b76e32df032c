"""The scoreboard: how far each solver keeps its digits, how often it is silently wrong, and its relative time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lsqbench.report.results import Results, spread_out
from lsqbench.report.words import axis_text, percent, rough, span, times
from lsqbench.text import counted, listed, number

# float32 holds about 7 digits, so it needs its own marks.
LEVELS = {"float64": (12, 8, 4), "float32": (6, 4, 2)}
# These change the matrix's real cond or rank, so the columns about cond are taken at their mildest.
_HELD = ("column_scale", "row_scale", "deficiency")


@dataclass(frozen=True)
class RelativeTime:
    """Against the reference solver, over the `cells` where both have a time."""

    mean: float
    low: float
    high: float
    cells: int

    def __str__(self) -> str:
        return times(self.mean) if self.mean >= 0.95 else f"{self.mean:.2g}×"

    @property
    def spread(self) -> str:
        return span(rough(self.low), rough(self.high))


@dataclass(frozen=True)
class Line:
    solver: str
    # For each residual and level, the cond up to which every attempt has that many digits
    reach: list[list[float | None]]
    silent: int
    solvable: int
    silent_like_qr: int
    failed: int
    attempts: int
    time: RelativeTime | None

    @property
    def reach_texts(self) -> list[list[str]]:
        return [["–" if cond is None else number(cond) for cond in conds] for conds in self.reach]

    @property
    def silent_share(self) -> str:
        return percent(self.silent, self.solvable)


@dataclass(frozen=True)
class Scoreboard:
    name: str
    levels: tuple[int, ...]
    residuals: list[float]
    lines: list[Line]
    scope: str
    reference: str | None
    timed_cells: int

    @property
    def time_note(self) -> str:
        if not self.reference:
            return "Nothing was timed."
        return (
            f"Time is relative to {self.reference}: the geometric mean over the cells where both have a time, "
            f"of {counted(self.timed_cells, 'cell')} timed, each at its largest residual. Lower is better."
        )


def scoreboard(part: Results) -> Scoreboard:
    cells = part.cells.dropna(subset="cond")
    held = []
    for axis in _HELD:
        if values := part.values(axis, cells):
            cells = cells[cells[axis] == values[0]]
            if len(values) > 1 or values[0] != (0 if axis == "deficiency" else 1):
                held.append(axis_text(axis, values[0]))
    residuals = spread_out(part.values("residual", cells), 2)
    levels = LEVELS[part.dtype]
    worst = cells.groupby(["solver", "residual", "cond"])["digits_low"].min()
    counts = part.attempts.groupby("solver")[["silent", "solvable", "silent_like_qr", "failed"]].sum()
    attempts = len(part.attempts) // len(part.solvers)
    reference, relative = relative_times(part)
    lines = [
        Line(
            solver,
            [[reach(worst.loc[solver].loc[residual], level) for level in levels] for residual in residuals],
            **{str(name): int(counts[name][solver]) for name in counts},
            attempts=attempts,
            time=relative.get(solver),
        )
        for solver in part.solvers
    ]
    timed = part.cells.loc[part.cells["timed"], "cell"].nunique()
    return Scoreboard(part.name, levels, residuals, lines, _scope(part, cells, held), reference, timed)


def reach(digits_by_cond: pd.Series, level: float) -> float | None:
    """The largest cond with `level` digits at it and at every smaller one."""
    kept = digits_by_cond.index[digits_by_cond.cummin() >= level]
    return float(kept[-1]) if len(kept) else None


def relative_times(part: Results) -> tuple[str | None, dict[str, RelativeTime]]:
    """The reference is the fastest of the solvers that have a time in the most cells."""
    seconds = part.cells.dropna(subset="seconds").pivot(index="cell", columns="solver", values="seconds")
    if seconds.empty:
        return None, {}
    fullest = seconds.loc[:, seconds.count() == seconds.count().max()]
    shared = fullest.dropna()
    reference = str(shared.apply(np.log).mean().idxmin() if len(shared) else fullest.columns[0])
    ratios = {str(solver): (seconds[solver] / seconds[reference]).dropna() for solver in seconds}
    return reference, {
        solver: RelativeTime(float(np.exp(np.log(ratio).mean())), ratio.min(), ratio.max(), len(ratio))
        for solver, ratio in ratios.items()
        if len(ratio)
    }


def _scope(part: Results, cells: pd.DataFrame, held: list[str]) -> str:
    if cells.empty:
        return "No family in this study has a cond to choose."
    pooled = [a for a in part.varied if a not in ("cond", "residual") and cells[a].nunique() > 1]
    text = f"The worst over every {listed(['seed', *pooled])}" + (f", at {listed(held)}" if held else "")
    text += (
        f". The largest cond tried is {number(cells['cond'].max())}; – means not even at {number(cells['cond'].min())}."
    )
    if left_out := part.values("family", part.cells[part.cells["cond"].isna()]):
        text += f" Left out, with no cond to choose: {listed(left_out)}."
    return text
