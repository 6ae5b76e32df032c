"""A run's tables as the report reads them: every attempt with its theory, and every cell summed over its seeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lsqbench.arrays import UNIT_ROUNDOFF
from lsqbench.errors import InputError
from lsqbench.problems.cell import AXES as CELL_AXES
from lsqbench.problems.cell import Cell
from lsqbench.problems.families import is_users
from lsqbench.runs.format import ACCURACY_COLUMNS
from lsqbench.runs.load import Run
from lsqbench.scoring.attempt import ANSWERED, Status
from lsqbench.scoring.metrics import MAX_DIGITS
from lsqbench.text import names_code, number, short_labels

# Coarse to fine, with rows and cols as one axis. The family decides which of the later ones apply.
_FIRST, _LAST = ("dtype", "file", "family", "shape"), ("cond", "residual")
AXES = (*_FIRST, *(axis for axis in CELL_AXES if axis not in (*_FIRST, *_LAST, "rows", "cols")), *_LAST)
COSTS = ["seconds", "seconds_q1", "seconds_q3", "peak_bytes"]
# The residual of a generator that brings its own y: a value on that axis, but not one that was chosen
AS_GIVEN = math.inf


@dataclass(frozen=True, eq=False)
class Results:
    """`cells` has a row per cell and solver. Solvers go by their labels, and an axis that does not apply is NaN."""

    attempts: pd.DataFrame
    cells: pd.DataFrame
    history: pd.DataFrame
    labels: dict[str, str]
    calls: dict[str, str]  # by label, what each solver is
    # Each axis's values: numbers and shapes from small to large, names as the study lists them
    order: dict[str, list[Any]]
    # What sets a part apart from the rest of its run; empty for a whole run
    name: str = ""

    @cached_property
    def solvers(self) -> list[str]:
        """Those that were tried here: one that takes no weights is skipped on a weighted problem."""
        tried = set(self.cells["solver"].unique())
        return [label for label in self.labels.values() if label in tried]

    @property
    def users(self) -> list[str]:
        """The solvers that are the user's code."""
        return [solver for solver in self.solvers if names_code(self.calls[solver].partition(", ")[0])]

    @property
    def ours(self) -> list[str]:
        return [s for s in self.solvers if self.calls[s].startswith("lsqbench.") and s not in self.users]

    @property
    def dtype(self) -> str:
        (dtype,) = self.cells["dtype"].unique()
        return str(dtype)

    @property
    def is_of_files(self) -> bool:
        return bool(self.cells["file"].notna().all())

    @property
    def varied(self) -> list[str]:
        return [axis for axis in AXES if len(self.order[axis]) > 1]

    def values(self, axis: str, cells: pd.DataFrame | None = None) -> list[Any]:
        present = set((self.cells if cells is None else cells)[axis].unique())
        return [value for value in self.order[axis] if value in present]

    @cached_property
    def parts(self) -> list["Results"]:
        """The run split by precision, by where its problems come from, into tall and wide, and by its weights.

        No summary holds across those. Files stay together whatever their shapes, and come first.
        """
        tall_or_wide = self.cells["wide"].map({False: "tall", True: "wide"})
        scales = self.cells["weight_scale"]
        weights = scales.map(lambda scale: f"weights to {number(scale)}").where(self.cells["file"].notna(), "weighted")
        weights = weights.where(scales > 1, "unweighted")
        keys = self.cells[["origin", "dtype"]].assign(
            form=tall_or_wide.where(self.cells["file"].isna()), weights=weights
        )
        told = [key for key in keys if keys[key].nunique() > 1]
        if not told:
            return [self]
        parts = [
            self.only(self.cells.loc[own.index], ", ".join(own[told].iloc[0].dropna()))
            for _, own in keys.groupby(list(keys), dropna=False)
        ]
        dtypes = self.order["dtype"]
        return sorted(
            parts, key=lambda part: (not part.is_of_files, dtypes.index(part.dtype), part.cells["wide"].all())
        )

    def only(self, cells: pd.DataFrame, name: str = "") -> "Results":
        attempts, history = (table[table["cell"].isin(cells["cell"])] for table in (self.attempts, self.history))
        order = {axis: self.values(axis, cells) for axis in AXES}
        return Results(attempts, cells, history, self.labels, self.calls, order, name)

    def hold(self, free: Sequence[str], cells: pd.DataFrame | None = None) -> pd.DataFrame:
        """The cells that differ only in the `free` axes.

        Each other axis is held at the value that leaves most of them; among equals, at the largest shape and
        residual, which are the most like real data, and at the first value of the rest.
        """
        cells = self.cells if cells is None else cells
        for axis in self.varied:
            if axis not in free and (values := self.values(axis, cells)):
                left = cells.dropna(subset=free).drop_duplicates([axis, *free])[axis].value_counts().to_dict()
                chosen = max(values[::-1] if axis in ("shape", "residual") else values, key=lambda v: left.get(v, 0))
                cells = cells[(cells[axis] == chosen) | cells[axis].isna()]
        return cells

    def setting(self, cells: pd.DataFrame, but: Sequence[str]) -> dict[str, Any]:
        """What these cells share, in enough detail for a figure to stand alone."""
        cell = cells.iloc[int(cells[list(AXES)].notna().sum(axis=1).argmax())]
        told = [axis for axis in AXES if axis not in but and cells[axis].nunique() == 1]
        return {
            axis: cell[axis]
            for axis in told
            if axis in (*self.varied, "dtype", "shape", *_LAST) or cell[axis] != getattr(Cell, axis)
        }


def read_results(run: Run) -> Results:
    study = run.manifest.study
    labels = short_labels(study.solvers, names_code)
    names = {
        "solver": labels,
        "file": short_labels(
            [file.name for file in study.files], lambda name: any(file.path in name for file in study.files)
        ),
        "family": short_labels(study.family, names_code),
    }
    made = run.accuracy.loc[run.accuracy["status"] != Status.SKIPPED, list(ACCURACY_COLUMNS)]
    if made.empty:
        raise InputError(f"Every problem of the run in {run.path} was skipped. {run.accuracy['message'].iloc[0]}")
    attempts = _with_theory(_labelled(made, names))
    order = {axis: _ordered(attempts, axis) for axis in AXES}
    ranks = pd.DataFrame({axis: pd.Index(order[axis]).get_indexer(pd.Index(attempts[axis])) for axis in AXES})
    attempts["cell"] = ranks.groupby(list(AXES)).ngroup().to_numpy()
    cells = _over_seeds(attempts)
    # Cells of one kind differ only in residual, and share the time measured at the largest.
    cells["kind"] = cells.groupby([axis for axis in AXES if axis != "residual"], dropna=False).ngroup()
    timing = _labelled(run.timing, names)[["solver", *AXES, *COSTS, "status", "message", "memory_note"]]
    cells = cells.merge(timing.astype(cells[["solver", *AXES]].dtypes.to_dict()), how="left")
    timed = cells["status"].notna() & (cells["status"] != Status.SKIPPED)
    first_seeds = attempts[(attempts["seed"] == 0) & ~attempts["failed"]].set_index(["cell", "solver"]).index
    answered_first = cells.set_index(["cell", "solver"]).index.isin(first_seeds)
    cells = cells.assign(timed=timed, lost_when_timed=timed & answered_first & ~cells["status"].isin(ANSWERED))
    kinds = cells.groupby(["kind", "solver"])
    cells = cells.assign(**kinds[COSTS].transform("first"), dependable=~kinds["lost_when_timed"].transform("any"))
    history = run.history[["solver", "problem", "seed", "iteration", "error"]].assign(
        solver=run.history["solver"].map(labels),
        cell=run.history["problem"].map(attempts.groupby("problem")["cell"].first()),
    )
    calls = {label: study.calls.get(name) or name for name, label in labels.items()}
    return Results(attempts, cells, history, labels, calls, order)


def spread_out(values: Sequence[Any], most: int) -> list[Any]:
    """At most so many of the values, evenly spaced, with the first and the last among them."""
    places = np.linspace(0, len(values) - 1, min(most, len(values)))
    return [values[round(place)] for place in places]


def _labelled(table: pd.DataFrame, names: dict[str, dict[str, str]]) -> pd.DataFrame:
    labels = {column: table[column].map(short) for column, short in names.items()}
    is_file, is_own = table["file"].notna(), table["family"].map(is_users).astype(bool)
    unused = {axis: table[axis].mask(is_file) for axis in ("column_scale", "row_scale", "deficiency", "direction")}
    return table.assign(
        **labels,
        **unused,
        origin=np.select([is_file, is_own], ["files", labels["family"].astype(str)], "generated"),
        shape=[f"{rows} × {cols}" for rows, cols in zip(table["rows"], table["cols"], strict=True)],
        wide=table["rows"] < table["cols"],
        leverage=table["leverage"].where(table["family"] == "random"),
        residual=table["residual"].fillna(AS_GIVEN).mask(is_file),
    )


def _ordered(attempts: pd.DataFrame, axis: str) -> list[Any]:
    if axis == "shape":
        entries = (attempts["rows"] * attempts["cols"]).groupby(attempts["shape"]).first()
        return entries.sort_values(kind="stable").index.tolist()
    present = attempts[axis].dropna().unique().tolist()
    return present if any(isinstance(value, str) for value in present) else sorted(present)


def _with_theory(attempts: pd.DataFrame) -> pd.DataFrame:
    u = attempts["dtype"].map(UNIT_ROUNDOFF).astype(float)
    cond = attempts["cond_actual"].where(np.isfinite(attempts["cond_actual"]))
    return attempts.assign(
        u=u,
        stable_bound=u * cond * (1 + cond * attempts["rho"]),
        normal_bound=u * cond * cond,
        digits=attempts["digits"].fillna(0.0),
        backward_error=attempts["backward_error"].fillna(np.inf),
        failed=~attempts["status"].isin(ANSWERED),
        warned=attempts["status"] == Status.WARNED,
        overranked=attempts["rank"] > attempts["exact_rank"],
    )


def _over_seeds(attempts: pd.DataFrame) -> pd.DataFrame:
    seeds = attempts.groupby(["cell", "solver"])
    cells = seeds[[*AXES, "rows", "cols", "wide", "origin", "u", "problem"]].first()
    for column in ("digits", "backward_error"):
        cells[[column, f"{column}_low", f"{column}_high"]] = seeds[column].agg(["median", "min", "max"])
    for column in ("cond_actual", "cond_scaled", "qr_digits"):
        cells[column] = seeds[column].median()
    for theory in ("stable", "normal"):
        cells[f"{theory}_digits"] = (-np.log10(seeds[f"{theory}_bound"].median())).clip(0, MAX_DIGITS)
    marks = ["failed", "warned", "truncated", "overranked", "silently_wrong"]
    return cells.join(seeds[marks].sum()).reset_index()
