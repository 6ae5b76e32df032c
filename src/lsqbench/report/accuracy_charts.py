"""Charts of accuracy: against cond, against any other axis, and in the opening example."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lsqbench.report.drawing import (
    Chart,
    Legend,
    digits_axis,
    draw_solvers,
    log_ticks,
    marks_in,
    panels,
    styles,
    x_axis,
)
from lsqbench.report.effects import Effect
from lsqbench.report.plotting import Axes, Figure
from lsqbench.report.results import Results, spread_out
from lsqbench.report.verdicts import SLACK
from lsqbench.report.words import rough, value_text
from lsqbench.runs.format import Example
from lsqbench.text import number

_DIGITS = ("digits", "digits_low", "digits_high")
_BACKWARD = ("backward_error", "backward_error_low", "backward_error_high")
_SPREAD = (
    "A point is the median over seeds and its bar runs from the worst seed to the best. "
    "Solvers stand slightly apart sideways, so that equal ones stay visible."
)
_DASHED = {"color": "#555555", "linestyle": "--", "linewidth": 1}
_DOTTED = {"color": "#555555", "linestyle": ":", "linewidth": 1.3}

CondPanel = tuple[Axes, pd.DataFrame, dict[float, float]]


def digits_against_cond(part: Results) -> Iterator[Chart]:
    cells = _cond_cells(part)
    if cells.empty:
        return
    theory = {"stable bound, u(cond + cond²ρ)": _DASHED, "normal equations, u·cond²": _DOTTED}
    figure, drawn = _cond_panels(part, cells, "Correct digits", "correct digits", theory)
    for axes, own, places in drawn:
        digits_axis(axes, cells)
        bounds = own.drop_duplicates("cond").sort_values("cond")
        for column, look in zip(("stable_digits", "normal_digits"), theory.values(), strict=True):
            lone = {"marker": "_", "markersize": 40} if len(bounds) == 1 else {}
            axes.plot(bounds["cond"].map(places), bounds[column], **look, **lone)
        draw_solvers(axes, own, "cond", places, styles(part.labels), _DIGITS)
    yield Chart(
        "digits-cond",
        "Digits against cond",
        f"Higher is better, and no answer counts as 0. {_SPREAD} The grey lines are the digits that theory "
        "promises, up to a constant, for each matrix's real cond and ρ; real errors are often smaller.",
        figure,
    )


def backward_error_against_cond(part: Results) -> Iterator[Chart]:
    cells = _cond_cells(part)
    if cells.empty:
        return
    u = cells["u"].iloc[0]
    with np.errstate(divide="ignore"):
        logs = np.log10(cells[list(_BACKWARD)])
    floor = np.log10(u) - 2
    top = max(np.log10(u) + 3, logs[logs < np.inf].max().fillna(floor).max()) + 0.3
    shelf = top + (top - floor) / 10
    cells = cells.assign(**{column: logs[column].clip(floor, shelf) for column in _BACKWARD})
    levels = {"u": _DASHED, f"{SLACK} u, the limit for stable": _DOTTED}
    figure, drawn = _cond_panels(part, cells, "Backward error", "backward error", levels)
    for axes, own, places in drawn:
        ticks, labels = log_ticks(floor, top)
        if cells["failed"].any():
            ticks, labels = [*ticks, shelf], [*labels, "none"]
        axes.set_yticks(ticks, labels)
        axes.set_ylim(floor - 0.4, shelf + (top - floor) / 15)
        axes.grid(axis="y")
        for level, look in zip((u, SLACK * u), levels.values(), strict=True):
            axes.axhline(np.log10(level), **look)
        draw_solvers(axes, own, "cond", places, styles(part.labels), _BACKWARD)
    yield Chart(
        "backward-cond",
        "Backward error against cond",
        "Lower is better: it is the least relative change to X that makes the answer exact. A backward-stable "
        f"solver stays near u = {rough(u)} until it truncates. {_SPREAD} No answer is drawn at the top, "
        "and anything below u/100 at the bottom.",
        figure,
    )


def _cond_cells(part: Results) -> pd.DataFrame:
    cells = part.hold(["cond", "residual"], part.cells.dropna(subset="cond"))
    return cells[cells["residual"].isin(spread_out(part.values("residual", cells), 4))]


def _cond_panels(
    part: Results, cells: pd.DataFrame, title: str, label: str, lines: Legend
) -> tuple[Figure, list[CondPanel]]:
    residuals, conds = part.values("residual", cells), part.values("cond", cells)
    as_asked = np.allclose(cells["cond_actual"], cells["cond"], rtol=0.5)
    figure, all_axes = panels(
        f"{title} against cond: {part.setting(cells, but=['cond', 'residual'])}",
        [f"residual {number(residual)}" for residual in residuals],
        ("cond" if as_asked else "cond asked for (the matrix's real cond differs)", label),
        styles(part.labels) | marks_in(cells) | lines,
        columns=3 if len(residuals) == 3 else 2,
        height=2.7 if len(part.solvers) <= 8 else 3.3,
    )
    drawn = []
    for axes, residual in zip(all_axes, residuals, strict=True):
        places = x_axis(axes, [number(cond) for cond in conds], conds)
        drawn.append((axes, cells[cells["residual"] == residual], dict(zip(conds, places, strict=True))))
    return figure, drawn


def digits_against_axis(results: Results, effect: Effect) -> Chart:
    axis = effect.axis
    same = effect.mildest["setting"].iloc[0] == effect.strongest["setting"].iloc[0]
    settings = [effect.mildest] if same else [effect.mildest, effect.strongest]
    shown = pd.concat(settings)
    values = results.values(axis, shown)
    named = isinstance(values[0], str)
    figure, all_axes = panels(
        f"Correct digits against {axis}",
        [results.setting(cells, but=[axis]) for cells in settings],
        (axis, "correct digits"),
        styles(results.labels) | marks_in(shown),
        columns=1 if named and len(values) > 3 else 2,
        height=2.3,
        below=0.3 if named and len(values) > 3 else 0,
    )
    own_cond = shown[shown["own_cond"]].groupby(axis)["cond_actual"].median() if axis == "family" else {}
    labels = [value_text(v) + (f"\n(own cond {rough(own_cond[v])})" if v in own_cond else "") for v in values]
    for axes, cells in zip(all_axes, settings, strict=True):
        places = dict(zip(values, x_axis(axes, labels, None if named else values), strict=True))
        digits_axis(axes, shown)
        draw_solvers(axes, cells, axis, places, styles(results.labels), _DIGITS, joined=not named)
    which = (
        "The other axes are held where this one changes a solver's digits most."
        if same
        else "The other axes are held first at their first values, then where this one changes a solver's digits most."
    )
    return Chart(
        f"digits-{axis.replace('_', '-')}",
        f"Digits against {axis}",
        f"Higher is better, and no answer counts as 0. {which} {_SPREAD}",
        figure,
    )


def example_lines(examples: Sequence[Example]) -> Chart:
    names = {name: name for example in examples for name in example.fits}
    # Each line is thinner than the one under it, so that all show where they coincide.
    looks: Legend = {
        name: {"color": look["color"], "linewidth": 7 - 1.9 * place}
        for place, (name, look) in enumerate(styles(names).items())
    }
    data = {"color": "#999999", "marker": ".", "linestyle": "none"}
    true = {"color": "black", "linestyle": "--", "linewidth": 1}
    figure, all_axes = panels(
        "A straight line, fitted by each solver",
        [f"x + {number(e.offset)}: cond {rough(e.cond)}" if e.offset else f"cond {rough(e.cond)}" for e in examples],
        ("x, before any shift", "y"),
        {"data": data, "true line": true} | looks,
    )
    for axes, example in zip(all_axes, examples, strict=True):
        x = np.array(example.x)
        ends = np.array([x.min(), x.max()])
        axes.plot(x - example.offset, example.y, **data)
        for name, fit in example.fits.items():
            if fit.coef:
                axes.plot(ends - example.offset, fit.coef[0] + fit.coef[1] * ends, **looks[name])
        axes.plot(ends - example.offset, example.true[0] + example.true[1] * ends, **true)
        axes.set_ylim(min(example.y) - 1, max(example.y) + 1)
    caption = "Where solvers agree, their lines lie inside one another. A solver with no answer has no line."
    return Chart("example", "A straight line", caption, figure)
