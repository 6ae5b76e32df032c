"""What all charts share: each solver's colour and marker, the panels, the legend, and the points that can be read."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lsqbench.analysis.study.results import Results
from lsqbench.arrays import Array
from lsqbench.rendering.charts.plotting import Axes, Line2D, NotebookFigure
from lsqbench.rendering.words import wrapped
from lsqbench.solvers.table import DEFAULT_SOLVERS

# In inches: a paper's width, at which the type can still be read on a phone
WIDTH = 6.6
# Okabe and Ito's colours, then Paul Tol's. The counts share no factor, so a pair repeats only after 182 solvers.
COLOURS = (
    *("#E69F00", "#D55E00", "#0072B2", "#56B4E9", "#009E73", "#CC79A7", "#000000"),
    *("#332288", "#999933", "#882255", "#44AA99", "#777777", "#AA4499", "#663300"),
)
MARKERS = ("o", "s", "^", "v", "D", "P", "<", ">", "*", "h", "X", "p", "d")
# Neighbours in a study often coincide, and the first shows through the second's gaps.
_CYCLES: dict[str, Sequence[Any]] = {"color": COLOURS, "marker": MARKERS, "linestyle": ("-", (0, (1.5, 1.5)))}

# How a line is drawn, as matplotlib's keywords
Look = dict[str, Any]
Legend = dict[str, Look]

DASHED: Look = {"color": "#555555", "linestyle": "--", "linewidth": 0.9}
DOTTED: Look = {"color": "#555555", "linestyle": ":", "linewidth": 1.2}
_MARK: Look = {"zorder": 5, "color": "#222222", "linestyle": "none", "markeredgewidth": 0.7, "markerfacecolor": "none"}
_MARKS = {
    "truncated": ("truncated", {**_MARK, "marker": "o", "markersize": 9}),
    "failed": ("no answer", {**_MARK, "marker": "x", "markersize": 7}),
}


class Spot(NamedTuple):
    """What pointing at this place of a panel gives."""

    axes: Axes
    x: float
    y: float
    solver: str
    text: str


@dataclass
class Chart:
    """`caption` says how to read the figure, and `data` is what it shows."""

    title: str
    caption: str
    data: pd.DataFrame
    looks: Legend
    figure: NotebookFigure = field(default_factory=lambda: NotebookFigure(layout="constrained"))
    spots: list[Spot] = field(default_factory=list)
    keys: Legend = field(default_factory=dict)  # what the legend has besides solvers

    def panels(
        self, titles: Sequence[str], setting: str = "", *, columns: int = 2, height: float = 2.3, **sharing: Any
    ) -> list[Axes]:
        """`height` is of a row of panels, in inches."""
        columns = min(columns, len(titles))
        rows = math.ceil(len(titles) / columns)
        heading = wrapped(f"{self.title}: {setting}" if setting else self.title, 85)
        self.figure.set_size_inches(WIDTH, rows * height + 0.17 * len(heading.splitlines()) + 0.1)
        self.figure.suptitle(heading, x=0.01, ha="left", size=9, weight="bold")
        grid = self.figure.subplots(rows, columns, squeeze=False, **{"sharey": True, **sharing}).ravel().tolist()
        for axes, title in zip(grid, titles, strict=False):
            axes.set_title(wrapped(title, 90 // columns))
        for place in range(len(titles), len(grid)):
            grid[place].remove()
            grid[place - columns].tick_params(labelbottom=True)
        return grid[: len(titles)]

    def tag(self, solver: str) -> str:
        """By which the page finds all that belongs to a solver."""
        return f"solver-{list(self.looks).index(solver)}"

    def guide(self, axes: Axes, label: str, x: Sequence[float], y: Sequence[float], look: Look) -> None:
        """A line to compare with; through one point, it is level."""
        self.keys[label] = look
        if len(y) > 1:
            axes.plot(x, y, label=label, **look)
        else:
            axes.axhline(y[0], label=label, **look)

    def points(
        self,
        axes: Axes,
        cells: pd.DataFrame,
        x: str,
        y: str,
        tell: Callable[[Any], str],
        *,
        bars: Iterable[tuple[str, str, str]] = (),
        joined: bool = True,
        marked: bool = True,
    ) -> None:
        """Each solver's cells. A bar is "x" or "y" with the columns of its ends, and `tell` puts a cell in words.

        So that solvers that coincide stay visible, each is drawn thinner and smaller than the one under it.
        """
        rows = [SimpleNamespace(**dict(zip(cells, row, strict=True))) for row in cells.sort_values(x).to_numpy()]
        for (solver, look), size in zip(self.looks.items(), self.sizes(), strict=True):
            own, tag = [row for row in rows if row.solver == solver], self.tag(solver)
            xs, ys = _column(own, x), _column(own, y)
            for way, low, high in bars:
                ends = np.column_stack([_column(own, low), _column(own, high), xs * np.nan]).ravel()
                line = (ends, ys.repeat(3)) if way == "x" else (xs.repeat(3), ends)
                axes.plot(*line, color=look["color"], linewidth=0.8, gid=tag)
            shape: Look = {"linewidth": 1 + 1.4 * size, "markersize": 3.5 + 4 * size if joined else 5}
            shape |= {} if joined else {"linestyle": "none"}
            axes.plot(xs, ys, **look | shape, label=solver, gid=tag)
            for column, (label, mark) in _MARKS.items():
                if marked and (some := _column(own, column) > 0).any():
                    self.keys[label] = mark
                    axes.plot(xs[some], ys[some], gid=tag, **mark)
            for at_x, at_y, cell in zip(xs, ys, own, strict=True):
                self.spots.append(Spot(axes, at_x, at_y, solver, f"{solver}: {tell(cell)}"))

    def sizes(self) -> list[float]:
        """From 1 for the first solver down to 0 for the last."""
        return np.linspace(0, 1, len(self.looks))[::-1].tolist()

    def legend(self, labels: dict[str, str] | None = None) -> "Chart":
        """Below the panels. `labels` are longer ones for the solvers, which then get a column of their own."""
        if "truncated" in self.keys:
            self.caption += " Truncated: the solver dropped the weakest directions of X."
        if labels:
            rows = max(self._keys(self.looks, labels, "left", 1), self._keys(self.keys, {}, "right", 1))
        else:
            entries = self.looks | self.keys
            rows = self._keys(entries, {}, "center", max(int(WIDTH / (0.55 + 0.062 * max(map(len, entries)))), 1))
        self.figure.set_figheight(self.figure.get_figheight() + 0.165 * rows + 0.1)
        return self

    def _keys(self, entries: Legend, labels: dict[str, str], side: str, columns: int) -> int:
        texts = [labels.get(name, name) for name in entries]
        handles = [Line2D([], [], **{"linewidth": 1.3, "markersize": 5, **look}) for look in entries.values()]
        place: Any = f"outside lower {side}"
        # The texts are set afterwards, because matplotlib drops a label that starts with an underscore.
        box = self.figure.legend(handles, ["-"] * len(texts), loc=place, ncols=columns)
        for name, text, entry, handle in zip(entries, texts, box.get_texts(), box.get_lines(), strict=True):
            entry.set_text(text)
            if name in self.looks:
                entry.set_gid(f"key-{self.tag(name)}")
                handle.set_gid(f"key-{self.tag(name)}")
        return math.ceil(sum(len(text.splitlines()) for text in texts) / columns)


def _column(rows: list[SimpleNamespace], name: str) -> Array:
    return np.array([getattr(row, name) for row in rows], float)


def styles(labels: dict[str, str]) -> Legend:
    """By label. The default solvers look the same in every report, and the others follow them in turn."""
    places = {name: place for place, name in enumerate(dict.fromkeys([*DEFAULT_SOLVERS, *labels]))}
    return {
        label: {key: values[places[name] % len(values)] for key, values in _CYCLES.items()}
        for name, label in labels.items()
    }


def looks_of(part: Results) -> Legend:
    return {label: look for label, look in styles(part.labels).items() if label in part.solvers}
