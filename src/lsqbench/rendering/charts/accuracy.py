"""Charts of accuracy along one axis: the report's first figure, against cond, and against any other axis."""

from typing import Any

import pandas as pd

from lsqbench.analysis.study.effects import effect
from lsqbench.analysis.study.focus import focus_of
from lsqbench.analysis.study.results import Results, spread_out
from lsqbench.analysis.study.verdicts import SLACK
from lsqbench.rendering.advice_words import problem_names
from lsqbench.rendering.charts.axes import digits_axis, digits_told, exported, log_axis, study_axis, time_told
from lsqbench.rendering.charts.drawing import DASHED, DOTTED, Chart, looks_of
from lsqbench.rendering.charts.plotting import Axes
from lsqbench.rendering.words import call_text, cell_text, value_text, wrapped
from lsqbench.text import duration, rough

_WORST = "A point is a solver's worst draw of the problem, and its bar runs to the best."
_MOST_ROWS = 30


def trade_off(part: Results) -> Chart:
    focus = focus_of(part)
    cells, axis, is_timed = focus.cells, focus.axis, bool(focus.cells["seconds"].notna().any())
    names, thinned = problem_names(focus), ""
    if focus.is_named and len(names) > _MOST_ROWS:
        thinned = f" These are the {_MOST_ROWS} hardest of {len(names):,}."
        names = {cell: names[cell] for cell in sorted(focus.digits.mean(axis=1).nsmallest(_MOST_ROWS).index)}
        cells = cells[cells["cell"].isin(names)]
    caption = f"{_WORST}{thinned} Click a solver in the legend to isolate it; point at a value to read it."
    chart = Chart("Digits and time" if is_timed else "Digits", caption, exported(cells), looks_of(part))
    better = ("right", "left") if focus.is_named else ("higher", "lower")
    titles = [f"Accuracy: {better[0]} is better", f"Time: {better[1]} is better"][: 1 + is_timed]
    height = _rows_height(chart, len(names)) if focus.is_named else 2.15
    accuracy, *time = chart.panels(titles, cell_text(focus.setting), height=height, sharey=focus.is_named)
    aim = f"{focus.needed} digits"
    if focus.is_named:
        cells = _digits_in_rows(chart, accuracy, cells, cells["cell"].map(names))
        accuracy.axvline(focus.needed, **chart.keys.setdefault(aim, DASHED))
    else:
        chart.guide(accuracy, aim, [], [focus.needed], DASHED)
        _digits_along(chart, accuracy, cells, axis)
    for axes in time:
        if focus.is_named:
            chart.points(axes, cells, "seconds", "row", time_told, joined=False, marked=False)
        else:
            quartiles = [("y", "seconds_q1", "seconds_q3")]
            chart.points(
                axes, cells, axis, "seconds", lambda c: _at(c, axis, time_told(c)), bars=quartiles, marked=False
            )
            study_axis(axes, axis, part.values(axis, cells))
        log_axis(axes, "x" if focus.is_named else "y", "time of one solve", duration)
        axes.grid(axis="x" if focus.is_named else "y")
    calls = {solver: call_text(part.calls[solver]) for solver in part.solvers}
    return chart.legend({s: wrapped(s if call == s else f"{s}:  {call}", 88) for s, call in calls.items()})


def digits_against_cond(part: Results) -> Chart | None:
    caption = (
        f"Higher is better. {_WORST} The grey lines are what theory promises, up to a constant; real errors are "
        "often smaller."
    )
    chart, panels = _by_residual(part, "Digits against cond", caption)
    for axes, own in panels:
        bounds = own.drop_duplicates("cond").sort_values("cond")
        chart.guide(axes, "stable bound", bounds["cond"].tolist(), bounds["stable_digits"].tolist(), DASHED)
        chart.guide(axes, "normal equations", bounds["cond"].tolist(), bounds["normal_digits"].tolist(), DOTTED)
        _digits_along(chart, axes, own, "cond")
        axes.label_outer()
    return chart.legend() if panels else None


def backward_error_against_cond(part: Results) -> Chart | None:
    u = part.cells["u"].iloc[0]
    caption = (
        "Lower is better: it is the least relative change to X that makes the answer exact. A backward-stable solver "
        f"stays near u = {rough(u)} until it truncates. {_WORST} No answer is drawn at 1, and nothing below u/100."
    )
    chart, panels = _by_residual(part, "Backward error against cond", caption)
    for axes, own in panels:
        own = own.assign(
            worst=own["backward_error_high"].clip(u / 100, 1), best=own["backward_error_low"].clip(u / 100, 1)
        )
        chart.guide(axes, "u", [], [u], DASHED)
        chart.guide(axes, f"{SLACK} u", [], [SLACK * u], DOTTED)
        chart.points(axes, own, "cond", "worst", _backward_told, bars=[("y", "best", "worst")])
        study_axis(axes, "cond", part.values("cond", own))
        log_axis(axes, "y", "backward error")
        axes.grid(axis="y")
        axes.label_outer()
    return chart.legend() if panels else None


def digits_against_axis(axis: str, results: Results) -> Chart | None:
    cells = effect(results, axis)
    if cells.empty:
        return None
    caption = f"{_WORST} The other axes are held where this one matters most."
    caption += " A family ignores those that it has no use for." * (axis == "family")
    chart = Chart(f"Digits against {axis}", caption, exported(cells), looks_of(results))
    values = results.values(axis, cells)
    named = isinstance(values[0], str)
    setting = cell_text(results.setting(cells, but=[axis]))
    (axes,) = chart.panels([""], setting, height=_rows_height(chart, len(values)) if named else 2.3)
    if named:
        _digits_in_rows(chart, axes, cells.sort_values("cell"), cells[axis])
    else:
        _digits_along(chart, axes, cells, axis)
    return chart.legend()


def _by_residual(part: Results, title: str, caption: str) -> tuple[Chart, list[tuple[Axes, pd.DataFrame]]]:
    """A panel for the smallest residual and one for the largest; none where there is no cond to choose."""
    cells = part.hold(["cond", "residual"], part.cells.dropna(subset="cond"))
    residuals = spread_out(part.values("residual", cells), 2)
    cells = cells[cells["residual"].isin(residuals)]
    chart = Chart(title, caption, exported(cells), looks_of(part))
    if not residuals:
        return chart, []
    if not (cells["cond_actual"] / cells["cond"]).between(0.5, 1.5).all():
        chart.caption += " These are the conds asked for; the matrices' own differ."
    setting = cell_text(part.setting(cells, but=["cond", "residual"]))
    all_axes = chart.panels([f"residual {value_text(residual)}" for residual in residuals], setting)
    return chart, [(axes, cells[cells["residual"] == own]) for axes, own in zip(all_axes, residuals, strict=True)]


def _digits_along(chart: Chart, axes: Axes, cells: pd.DataFrame, axis: str) -> None:
    bars = [("y", "digits_low", "digits_high")]
    chart.points(axes, cells, axis, "digits_low", lambda cell: _at(cell, axis, digits_told(cell)), bars=bars)
    study_axis(axes, axis, sorted(cells[axis].unique()))
    digits_axis(axes, "y", cells)


def _digits_in_rows(chart: Chart, axes: Axes, cells: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    """A band for each name, with the solvers one below the other. Gives the cells with their place, as `row`."""
    bands, labels = pd.factorize(names[cells.index])
    turns = cells["solver"].map(list(chart.looks).index)
    cells = cells.assign(row=bands + 0.7 * ((turns + 0.5) / len(chart.looks) - 0.5))
    chart.points(axes, cells, "digits_low", "row", digits_told, bars=[("x", "digits_low", "digits_high")], joined=False)
    axes.set_yticks(range(len(labels)), [wrapped(label, 24) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    digits_axis(axes, "x", cells)
    for panel in chart.figure.axes:
        panel.tick_params("y", length=0)
        for band in range(0, len(labels), 2):
            panel.axhspan(band - 0.5, band + 0.5, color="#f4f5f6", linewidth=0, zorder=0)
    return cells


def _rows_height(chart: Chart, rows: int) -> float:
    return 0.7 + rows * max(0.28, 0.045 * len(chart.looks))


def _backward_told(cell: Any) -> str:
    return _at(cell, "cond", "no answer" if cell.failed else rough(cell.backward_error_high))


def _at(cell: Any, axis: str, text: str) -> str:
    return f"{text} at {axis} {value_text(getattr(cell, axis))}"
