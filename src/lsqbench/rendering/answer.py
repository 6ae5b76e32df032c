"""A report's first screen: which solver to use, and why."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import pandas as pd

from lsqbench.analysis.study.advice import (
    Stretch,
    Weakness,
    clearest_weaknesses,
    for_all,
    shortfalls,
    stretches,
    wider_arithmetic,
    with_least_residual,
)
from lsqbench.analysis.study.focus import Focus
from lsqbench.analysis.study.results import AS_GIVEN
from lsqbench.analysis.study.scoreboard import Scoreboard
from lsqbench.problems.families import FAMILIES
from lsqbench.rendering.advice_words import (
    any_of,
    at_start,
    best_text,
    call_of,
    fewest_text,
    is_only_ours,
    noun,
    ours_with_digits,
    placed,
    problem_names,
    short_text,
    silently_wrong_text,
    use_text,
    values_of,
    where_text,
)
from lsqbench.rendering.document import Block, Table, Text
from lsqbench.rendering.words import cell_text, ratio_text, value_text, verb
from lsqbench.text import counted, duration, listed, number, rough, tenths

_MOST_STRETCHES, _MOST_NAMES, _MOST_USERS, _MOST_LINES = 5, 16, 2, 8
_COND = "the condition number of X, grows as its columns become nearly dependent"
_MEANINGS = {
    "cond": f"Cond, {_COND}.",
    "column_scale": "column_scale is how much the columns' units differ.",
    "row_scale": "row_scale is how much larger a few rows are than the rest.",
    "leverage": "leverage is how much the fit leans on a few rows.",
    "deficiency": "deficiency is the number of columns that repeat others.",
    "weight_scale": "weight_scale is the largest weight over the smallest.",
    "residual": "The residual is the size of the noise in y, relative to the fit.",
}
_WEAKNESSES = {
    Weakness.SQUARES_COND: "the normal equations square cond",
    Weakness.TRUNCATES: "the weakest directions of X are dropped (truncated)",
    Weakness.MISSES_DEFICIENCY: "X is taken to have a higher rank than it has",
    Weakness.NO_ANSWER: "it can give no answer",
}


def answer(focus: Focus, board: Scoreboard) -> list[Block]:
    advice = _by_name(focus) if focus.is_named else _from_easy_to_hard(focus)
    return [Text(_question(focus), "note"), *_users(focus, board), *advice, *_warnings(focus)]


def brief_answer(focus: Focus) -> Text:
    """For a terminal. Names with the same advice share a line."""
    if focus.is_named:
        alike, silent, names = defaultdict(list), focus.silent, focus.problems[focus.axis]
        for name, own in _stretches_by_name(focus).items():
            wrong = silently_wrong_text(focus, silent[names == name])
            uses = "; ".join(placed(focus, stretch, use_text(focus, stretch)) for stretch in own)
            alike[uses + f". Silently wrong: {wrong}" * bool(wrong)].append(name)
        points = [f"{listed(own, most=3)}: {text}" for text, own in alike.items()]
    else:
        points = [placed(focus, own, use_text(focus, own) + short_text(focus, own)) for own in stretches(focus)]
    if len(points) > _MOST_LINES:
        points[_MOST_LINES - 1 :] = ["The report has the rest."]
    if not focus.is_named and (wrong := silently_wrong_text(focus, focus.silent)):
        points.append(f"silently wrong: {wrong}")
    setting = f" ({cell_text(focus.setting)})" * bool(focus.setting)
    return Text(f"To get {focus.needed} correct digits{setting}:", points=points)


def _question(focus: Focus) -> str:
    setting, timed = focus.setting, focus.seconds.notna().any(axis=None)
    text = f"The aim: coefficients with {focus.needed} correct digits{', quickly' * bool(timed)}"
    if focus.part.is_of_files:
        return f"{text}. Cond, {_COND}."
    kind = " ".join(str(setting.pop(axis)) for axis in ("shape", "dtype") if axis in setting)
    residual, noise = setting.pop("residual", AS_GIVEN), ""
    if residual != AS_GIVEN:
        noise = f" with {_noise(residual)}"
    others = f" ({cell_text(setting)})" * bool(setting)
    meaning = _MEANINGS.get("cond" if focus.axis == "family" else focus.axis, "")
    if (focus.cells["weight_scale"] > 1).any():
        meaning += " Each call is also given the weights, or the rows times their roots."
    return f"{text}, on {kind} problems{noise}{others}. {meaning}".strip()


def _noise(residual: float) -> str:
    if residual >= 1e-3:
        return f"{number(100 * residual)}% noise (residual) in y"
    return f"residual {number(residual)}" if residual else "no noise in y"


def _users(focus: Focus, board: Scoreboard) -> Iterator[Text]:
    """Whoever brings a solver asks first how that one did. Many are better read in the scoreboard."""
    users = focus.part.users
    for line in (line for line in board.lines if line.solver in users and len(users) <= _MOST_USERS):
        kept = f"on {line.reached:,} of {counted(len(focus.problems), noun(focus))}"
        if line.reach is not None and line.reached == (focus.problems[focus.axis] <= line.reach).sum():
            kept = f"up to {focus.axis} {value_text(line.reach)}"
        text = f"keeps {focus.needed} digits {kept}"
        if line.time and line.solver != board.reference:
            text += f", and takes {ratio_text(line.time)} times as long as {board.reference}"
        yield Text(f"{text}." + (f" Verdict: {line.verdict.behaviour}." if line.verdict else ""), lead=line.solver)


def _from_easy_to_hard(focus: Focus) -> Iterator[Text]:
    found, grades = stretches(focus), iter(["Hard problems, ", "Harder, "])
    for place, stretch in enumerate(found[:_MOST_STRETCHES]):
        later, where = found[place + 1 :], where_text(focus, stretch)
        grade = next(grades, "") if stretch.fallen else ""
        if not place and any(other.fallen for other in later):
            grade = "Easy problems, "
        lead = grade + where if grade else f"At {where}"
        why = _losses(focus, stretch) or _gain(focus, stretch, later)
        yield Text(why, lead=f"{lead}: {use_text(focus, stretch)}.", code=call_of(focus, stretch))
    if len(found) > _MOST_STRETCHES:
        yield Text(
            f"For {focus.axis} {value_text(values_of(focus, found[_MOST_STRETCHES])[0])} and up, see the chooser."
        )


def _gain(focus: Focus, stretch: Stretch, later: list[Stretch]) -> str:
    """What the easy problems' solver saves: against the next one that the reader would turn to."""
    seconds = focus.seconds.loc[stretch.cells[-1]]
    if not stretch.solvers or pd.isna(seconds[solver := stretch.solvers[0]]):
        return ""
    turns = [name for other in later for name in (*other.solvers, *other.best) if name not in focus.part.ours]
    slower = next((name for name in turns if seconds[name] > 1.5 * seconds[solver]), None)
    return f"It takes {duration(seconds[solver])}" + (
        f"; {slower} takes {duration(seconds[slower])}." if slower else "."
    )


def _losses(focus: Focus, stretch: Stretch) -> str:
    """Who has too few digits where the stretch starts."""
    digits, best, fallen, clauses = focus.digits.loc[stretch.cells[0]], stretch.best, stretch.fallen, []
    if not (best or stretch.solvers):
        return ""
    if best:
        clauses.append(f"the {'next ' * bool(stretch.solvers)}best, {best_text(focus, stretch, ',')}")
    elif fallen and len(stretch.solvers) == 1:
        clauses.append(f"it has {tenths(digits[stretch.solvers[0]])} digits")
    if fallen and fallen not in stretch.best and (stretch.weakness or not best):
        clauses.append(f"{fallen} has {tenths(digits[fallen])}{' digits' * (not clauses)}")
    because = f", because {_WEAKNESSES[stretch.weakness]}" if stretch.weakness else ""
    return f"{at_start(focus, stretch, 'At') or 'There'} {'; '.join(clauses)}{because}." if clauses else ""


def _by_name(focus: Focus) -> Iterator[Block]:
    """Of many names, those where solvers do the worst."""
    if len(focus.problems) > 1:
        yield _for_all(focus)
    problems = problem_names(focus)
    yield from (
        Text(f"On {problems[cell]}, {verb(solvers, 'fall')} short because {_WEAKNESSES[weakness]}.")
        for weakness, cell, solvers in clearest_weaknesses(focus)
    )
    names, silent, advice = focus.problems[focus.axis], focus.silent, _stretches_by_name(focus)
    shown = focus.digits.mean(axis=1).groupby(names).mean().nsmallest(_MOST_NAMES).index
    header = [
        focus.axis,
        "which solver",
        *["silently wrong: no correct digit, no warning"] * bool(silent.any(axis=None)),
    ]
    rows: list[list[str | Text]] = []
    for name in (name for name in advice if name in shown):
        first, *later = (
            placed(focus, own, use_text(focus, own) + (short_text(focus, own) or fewest_text(focus, own)))
            for own in advice[name]
        )
        wrong = silently_wrong_text(focus, silent[names == name])
        row = [
            Text(_about(focus, name), lead=name),
            Text("", lead=first, code=call_of(focus, advice[name][0]), points=later),
            Text(wrong or "none", "bad" if wrong else ""),
        ]
        rows.append([*row[: len(header)]])
    yield Table(header, rows, words=3)
    if more := len(advice) - len(rows):
        yield Text(f"These are the hardest; the chooser has {more:,} more.", "note")


def _for_all(focus: Focus) -> Text:
    solvers, total = for_all(focus), counted(len(focus.problems), noun(focus))
    if solvers and not is_only_ours(focus, solvers):
        keeps = f"{'It' if len(solvers) == 1 else 'Each'} keeps {focus.needed} digits on the {total}."
        return Text(keeps, lead=f"For all of them, use {any_of(solvers)}.")
    reached = focus.reached.drop(focus.part.ours if solvers else [])
    leaders = [str(solver) for solver in reached.index[reached == reached.max()]]
    ours = f" Only {ours_with_digits(focus, list(focus.picks))} them on all." * bool(solvers)
    if not reached.max():
        return Text(f"No {'other ' * bool(solvers)}solver has {focus.needed} digits on any of the {total}.{ours}")
    but = f" but {listed(focus.part.ours)}" * bool(solvers)
    text = f"No solver{but} has {focus.needed} digits on more than {reached.max():,} of {total}"
    are_silent = focus.silent[leaders].any().all()
    text += f"; {verb(leaders, 'reach')} that" + ", yet can be silently wrong on others" * bool(are_silent)
    return Text(f"{text}.{ours}", lead=f"It depends on the {focus.axis}.")


def _stretches_by_name(focus: Focus) -> dict[str, list[Stretch]]:
    names = focus.problems[focus.axis]
    return {name: list(same) for name, same in groupby(stretches(focus), key=lambda own: names[own.cells[0]])}


def _about(focus: Focus, name: str) -> str:
    own = focus.problems[focus.problems[focus.axis] == name]
    facts = [own["shape"].iloc[0]] if focus.axis == "file" else []
    if focus.axis == "family":
        facts = [FAMILIES[name].summary if name in FAMILIES else "random matrices" if name == "random" else "your own"]
    if (cond := own["cond_actual"].max()) == math.inf:
        facts.append("rank-deficient, and scored against the minimum-norm solution")
    elif own["cond"].isna().all():
        facts.append(f"cond {rough(cond)}")
    return "; ".join(facts)


def _warnings(focus: Focus) -> Iterator[Text]:
    if not focus.is_named and (silent := silently_wrong_text(focus, focus.silent)):
        yield Text(f"{silent}.", lead="No correct digit, and no warning:")
    if wider := wider_arithmetic(focus):
        yield Text(
            "The digits are more than float32 arithmetic allows, so this is not like for like.",
            lead=f"{verb(wider, 'compute')} in float64.",
        )
    if notes := " ".join(_notes(focus)):
        yield Text(notes, "note")


def _notes(focus: Focus) -> Iterator[str]:
    if len(short := shortfalls(focus)):
        axes = listed((axis for axis in focus.part.varied if axis not in focus.free), "or")
        yield f"With another {axes}, this advice can give only {tenths(short['digits_low'].min())} digits."
    if calm := with_least_residual(focus):
        residual, solvers, cond = calm
        yield f"With {_noise(residual)}, {verb(solvers, 'keep')} {focus.needed} digits up to cond {number(cond)}."
    if 0 < len(focus.part.ours) < len(focus.part.solvers):
        yield "Our own solver is named only where no other will do."
