"""Phrases for a stretch of problems: where it is, which solver to use there, and what the others have."""

import math

import pandas as pd

from lsqbench.analysis.study.advice import Stretch
from lsqbench.analysis.study.focus import Focus
from lsqbench.rendering.words import agreeing, call_text, value_text
from lsqbench.text import listed, number, span, tenths


def call_of(focus: Focus, stretch: Stretch) -> str:
    is_one_call = len(stretch.solvers) == 1 and stretch.solvers[0] not in focus.part.users
    return call_text(focus.part.calls[stretch.solvers[0]]) if is_one_call else ""


def best_text(focus: Focus, stretch: Stretch, comma: str = "") -> str:
    digits = tenths(focus.digits[stretch.best[0]][stretch.cells[0]])
    return f"{listed(stretch.best, most=3)}{comma} {agreeing(stretch.best, 'have')} {digits}"


def at_start(focus: Focus, stretch: Stretch, word: str) -> str:
    return f"{word} {value_text(values_of(focus, stretch)[0])}" * (len(stretch.cells) > 1)


def silently_wrong_text(focus: Focus, silent: pd.DataFrame) -> str:
    """The solvers that are silently wrong on these problems, by where that starts."""
    axis, starts = focus.free[-1], silent.loc[:, silent.any()].idxmax()
    clauses = []
    for cell, own in starts.groupby(starts):
        start = f" from {axis} {value_text(focus.problems[axis][cell])}" * (len(silent) > 1)
        clauses.append(listed(map(str, own.index), most=5) + start)
    return "; ".join(clauses)


def values_of(focus: Focus, stretch: Stretch) -> list[float]:
    return focus.problems.loc[stretch.cells, focus.free[-1]].tolist()


def where_text(focus: Focus, stretch: Stretch) -> str:
    values = values_of(focus, stretch)
    if isinstance(values[0], str) or math.isnan(values[0]):
        return ""
    return f"{focus.free[-1]} {span(value_text(values[0]), value_text(values[-1]))}"


def placed(focus: Focus, stretch: Stretch, text: str) -> str:
    return ": ".join(filter(None, (where_text(focus, stretch), text)))


def use_text(focus: Focus, stretch: Stretch) -> str:
    if not stretch.solvers:
        none = (focus.digits.loc[stretch.cells] < 1).all(axis=None)
        return f"no solver has {'a correct digit' if none else f'{focus.needed} digits'}"
    if is_only_ours(focus, stretch.solvers):
        return f"only {ours_with_digits(focus, stretch.cells)} {focus.needed} digits"
    return f"use {any_of(stretch.solvers)}"


def short_text(focus: Focus, stretch: Stretch) -> str:
    """In brackets: the best of those that fall short."""
    return f" ({best_text(focus, stretch)}{at_start(focus, stretch, ' at')})" if stretch.best else ""


def fewest_text(focus: Focus, stretch: Stretch) -> str:
    """In brackets: the digits of the one solver to use."""
    if len(stretch.solvers) != 1 or is_only_ours(focus, stretch.solvers):
        return ""
    return f" ({tenths(focus.digits[stretch.solvers[0]][stretch.cells].min())} digits)"


def ours_with_digits(focus: Focus, cells: list[int]) -> str:
    names = [solver for solver in focus.part.ours if focus.digits[solver][cells].min() >= focus.needed]
    return f"{listed(names)} {agreeing(names, 'have')}"


def is_only_ours(focus: Focus, solvers: list[str]) -> bool:
    return set(solvers) <= set(focus.part.ours) < set(focus.part.solvers)


def any_of(names: list[str]) -> str:
    return listed(names, "or", most=5)


def noun(focus: Focus) -> str:
    return "file" if focus.part.is_of_files else "problem"


def problem_names(focus: Focus) -> dict[int, str]:
    """A short name for each leading problem."""
    rows = focus.problems[focus.free].itertuples()
    return {
        cell: value_text(name) + "".join(f", cond {number(c)}" for c in cond if c > 0) for cell, name, *cond in rows
    }
