"""The findings: sentences computed from the run. A rule with nothing to say returns nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, permutations

import numpy as np
import pandas as pd

from lsqbench.report.effects import Effect
from lsqbench.report.results import Results, spread_out
from lsqbench.report.scoreboard import LEVELS, relative_times
from lsqbench.report.words import axis_text, rough, span, value_text, verb
from lsqbench.text import counted, listed, number, size

NORMAL_EQUATIONS = ("numpy-solve", "scipy-solve-pos")
LSTSQ = ("scipy-lstsq", "numpy-lstsq")
_MOST_NAMED = 5


@dataclass(frozen=True)
class Finding:
    title: str
    text: str
    points: tuple[str, ...] = ()


def findings(part: Results) -> list[Finding]:
    return [finding for rule in _RULES for finding in rule(part)]


def _which_solver(part: Results) -> Iterator[Finding]:
    level = LEVELS[part.dtype][1]
    held = part.hold(["cond", "residual"])
    times = ["seconds", "seconds_q1", "seconds_q3"]
    timed = held[held["timed"]].dropna(subset="seconds")
    overall = {solver: time.mean for solver, time in relative_times(part)[1].items()}
    cells = held.drop(columns=times).merge(timed[["solver", "cond", *times]], how="left")
    cells["overall"] = cells["solver"].map(overall)
    points, named = [], []
    for residual in spread_out(part.values("residual", cells), 2):
        by_cond = cells[cells["residual"] == residual].groupby("cond", dropna=False)
        choices = [(value_text(cond), _choice(cell, level)) for cond, cell in by_cond]
        named += [choice for _, choice in choices]
        points.append(_advice(part, residual, choices, level))
    text = f"To get {level} correct digits on every seed ({part.setting(cells, but=['cond', 'residual'])})"
    text += ", in the least time:" if len(timed) else "; nothing was timed here:"
    yield Finding("Which solver to use", text, (*points, *_elsewhere(part, held, pd.concat(named), level)))


def _choice(cell: pd.DataFrame, level: int) -> pd.DataFrame:
    """The fastest solver with enough digits, or all that have enough where none has a time.

    Where quartiles overlap, the order may be noise, so the one that is faster over the whole study is taken.
    """
    enough = cell[cell["digits_low"] >= level]
    if enough["seconds"].isna().all():
        return enough
    fastest = enough.sort_values("seconds").iloc[0]
    return enough[enough["seconds_q1"] <= fastest["seconds_q3"]].sort_values(["overall", "seconds"]).head(1)


def _advice(part: Results, residual: float, choices: list[tuple[str, pd.DataFrame]], level: int) -> str:
    sentences = [f"Where the fit is {'not ' * bool(residual)}exact (residual {number(residual)}):"]
    for names, run in groupby(choices, key=lambda pair: set(pair[1]["solver"])):
        conds = [cond for cond, _ in run]
        where = "" if conds == ["nan"] else f" at cond {span(conds[0], conds[-1])}"
        advice = f"use {_any_of(part, names)}" if names else f"no solver has {level} digits"
        sentences.append(f"{advice}{where};")
    return " ".join(sentences).removesuffix(";") + "."


def _any_of(part: Results, names: set[str]) -> str:
    if len(names) == len(part.solvers) > 1:
        return "any solver"
    if len(names) > max(3, len(part.solvers) / 2):
        return f"any but {listed(solver for solver in part.solvers if solver not in names)}"
    return listed((solver for solver in part.solvers if solver in names), "or")


def _elsewhere(part: Results, held: pd.DataFrame, named: pd.DataFrame, level: int) -> Iterator[str]:
    """Whether the advice survives on the axes that it holds still."""
    others = part.cells[~part.cells["cell"].isin(held["cell"])].merge(named[["solver", "cond", "residual"]])
    short = others.loc[others["digits_low"] < level, "cell"].nunique()
    if short:
        axes = [axis for axis in part.varied if axis not in ("cond", "residual")]
        yield (
            f"With another {listed(axes, 'or')}, this advice can give fewer than {level} digits in {short:,} of "
            f"{counted(others['cell'].nunique(), 'cell')}. The chooser answers for each."
        )
    own = part.cells[part.cells["cond"].isna() & ~part.cells["family"].isin(held["family"])]
    if held["cond"].notna().any() and (families := part.values("family", own)):
        yield f"For {listed(families)}, with no cond to choose, see the chooser."


def _most_accurate(part: Results) -> Iterator[Finding]:
    digits = _digits(part)
    digits = digits[digits.max(axis=1) >= 1]
    if digits.empty:
        yield Finding("Accuracy", "No solver has a median of even one correct digit in any cell.")
    elif len(part.solvers) > 1:
        close = digits.ge(digits.max(axis=1) - 1, axis=0).sum()
        leaders = [solver for solver in part.solvers if close[solver] == close.max()]
        text = (
            f"{verb(leaders, 'come')} within one digit of the best solver in {close.max():,} of the "
            f"{counted(len(digits), 'cell')} where any has a correct digit (medians over seeds)"
        )
        rest = close.drop(leaders)
        if len(rest):
            text += f"; no other in more than {rest.max():,}" if rest.max() else "; no other ever does"
        yield Finding("Accuracy", f"{text}.")


def _speed(part: Results) -> Iterator[Finding]:
    reference, relative = relative_times(part)
    others = sorted((solver for solver in relative if solver != reference), key=lambda s: relative[s].mean)
    if others:
        most = part.cells.loc[part.cells["timed"], "cell"].nunique()
        ratios = listed(
            f"{solver} {relative[solver]}"
            + f" (in {relative[solver].cells:,} of {most:,} cells)" * (relative[solver].cells < most)
            for solver in others
        )
        yield Finding(
            "Speed", f"Time as a multiple of {reference}'s (the geometric mean, wrong answers included): {ratios}."
        )


def _memory(part: Results) -> Iterator[Finding]:
    cells = part.hold(["cond"], part.cells[part.cells["timed"]]).dropna(subset="peak_bytes")
    if len(cells):
        peaks = cells.groupby("solver")["peak_bytes"].max().sort_values(kind="stable")
        matrix = cells["rows"].iloc[0] * cells["cols"].iloc[0] * np.dtype(part.dtype).itemsize
        yield Finding(
            "Memory",
            f"At {part.setting(cells, but=['cond', 'residual'])}, where X takes {size(matrix)}, each solver's own "
            f"peak at its worst cond is: {listed(f'{solver} {size(peak)}' for solver, peak in peaks.items())}.",
        )


def _normal_equations_against_lstsq(part: Results) -> Iterator[Finding]:
    digits = _digits(part)
    normal, lstsq = ([solver for solver in group if solver in digits] for group in (NORMAL_EQUATIONS, LSTSQ))
    if not (normal and lstsq):
        return
    for title, winners, losers in (
        ("Where lstsq beats normal equations", lstsq, normal),
        ("Where normal equations beat lstsq", normal, lstsq),
    ):
        lead = digits[winners].min(axis=1) - digits[losers].max(axis=1)
        if lead.max() >= 1:
            cells = part.cells.drop_duplicates("cell").set_index("cell").loc[lead.index]
            widest = int(lead.argmax())
            ours, theirs = (
                listed(f"{solver} {digits[solver].iloc[widest]:.1f}" for solver in group) for group in (winners, losers)
            )
            yield Finding(
                title,
                f"{verb(winners, 'lead')} {listed(losers)} by a digit or more "
                f"in {(lead >= 1).sum():,} of {counted(len(lead), 'cell')}"
                f"{_region(part, cells.loc[lead >= 1])}. The gap is widest at "
                f"{part.where(cells.iloc[widest])}, with median digits of {ours} against {theirs}.",
            )


def _region(part: Results, cells: pd.DataFrame) -> str:
    """The axes on which these cells cover only some of the study's values."""
    limits = []
    for axis in part.varied:
        values = part.values(axis, cells)
        if cells[axis].notna().all() and values != part.order[axis]:
            if isinstance(values[0], str):
                limits.append(f"{axis} {' or '.join(values)}")
            elif (values[0], values[-1]) != (part.order[axis][0], part.order[axis][-1]):
                limits.append(f"{axis} {span(number(values[0]), number(values[-1]))}")
    return f", all with {listed(limits)}" if limits else ""


def _wider_arithmetic(part: Results) -> Iterator[Finding]:
    """Two digits more than both QR in float32 and the stable bound, on most hard cells, cannot be luck."""
    cells = part.cells
    hard = cells[(cells["cond_scaled"] >= 5e3) & (cells["stable_digits"] < 4) & (cells["qr_digits"] < 5)]
    hard = hard[(hard["truncated"] == 0) & (hard["failed"] == 0)]
    if part.dtype != "float32" or hard.empty:
        return
    hard = hard.assign(lead=hard["digits"] - hard[["qr_digits", "stable_digits"]].max(axis=1))
    leads = hard.groupby("solver")["lead"].median()
    if wider := [solver for solver in part.solvers if leads.get(solver, 0) >= 2]:
        best = hard[hard["solver"].isin(wider)].sort_values("lead").drop_duplicates("solver", keep="last")
        evidence = "; ".join(
            f"{cell['solver']} has {cell['digits']:.1f} digits where Householder QR in float32 has "
            f"{cell['qr_digits']:.1f} ({part.where(cell)})"
            for _, cell in best.iterrows()
        )
        yield Finding(
            f"{verb(wider, 'compute')} in float64",
            f"Float32 arithmetic does not allow so many digits: {evidence}. That takes float64 or its equal, so "
            "accuracy and time are not like for like with a solver that stays in float32.",
        )


def _truncation(part: Results) -> Iterator[Finding]:
    attempts = part.attempts
    cut = {str(solver): own for solver, own in attempts[attempts["truncated"]].groupby("solver")}
    if not cut:
        return
    ranked = set(attempts.dropna(subset="rank")["solver"])
    problems = {solver: set(cut[solver]["problem"]) if solver in cut else set() for solver in ranked}
    onset = {solver: own["cond_actual"].min() for solver, own in cut.items()}
    sentences = [
        f"{first} truncates before {second}."
        for first, second in permutations(LSTSQ)
        if {first, second} <= ranked
        and problems[first] > problems[second]
        and onset[first] < onset.get(second, float("inf"))
    ]
    total = counted(len(attempts) // len(part.solvers), "attempt")
    clauses = _alike(
        {
            solver: f"{len(cut[solver]):,}, "
            + (f"from a real cond of {rough(onset[solver])}" if onset[solver] < float("inf") else "all rank-deficient")
            for solver in sorted(cut, key=lambda solver: (onset[solver], part.solvers.index(solver)))
        }
    )
    sentences.append(f"Of {total} each, the reported rank is below the exact one for {'; '.join(clauses)}.")
    if never := [solver for solver in part.solvers if solver in ranked and solver not in cut]:
        sentences.append(f"{listed(never)} never {'truncates' if len(never) == 1 else 'truncate'} here.")
    sentences.append("Dropping the weakest directions of X is a policy, not instability.")
    yield Finding("Truncation", " ".join(sentences))


def _alike(amounts: dict[str, str]) -> list[str]:
    """A clause for each amount, with all the solvers that have it."""
    groups = {amount: [solver for solver in amounts if amounts[solver] == amount] for amount in amounts.values()}
    return [f"{listed(group)}{' each' * (len(group) > 1)} in {amount}" for amount, group in groups.items()]


def _silently_wrong(part: Results) -> Iterator[Finding]:
    points = []
    for solvable, qr in ((True, "has a digit"), (False, "has no digit either")):
        attempts = part.attempts[part.attempts["solvable"] == solvable]
        if attempts.empty:
            continue
        counts = attempts[attempts["silently_wrong"]].groupby("solver")["truncated"].agg(["size", "sum"])
        clauses = _alike(
            {
                str(solver): f"{row['size']:,}" + (f" ({row['sum']:,} truncated)" if row["sum"] else "")
                for solver, row in counts.sort_values("size", ascending=False, kind="stable").iterrows()
            }
        )
        problems = counted(len(attempts) // len(part.solvers), "problem")
        text = f"Of {problems} where column-scaled QR {qr}: {'; '.join(clauses or ['no solver'])}."
        # QR is no measure of what is possible on a rank-deficient matrix, for one.
        if not solvable and (solved := attempts.loc[attempts["digits"] >= 1, "problem"].nunique()):
            text += f" Some solver does have a digit on {solved:,} of these."
        points.append(text)
    yield Finding("Silently wrong", "An answer with no correct digit and no warning.", tuple(points))


def _no_answer(part: Results) -> Iterator[Finding]:
    failed = part.attempts.groupby("solver")["failed"].sum()
    if clauses := [f"{solver} in {failed[solver]:,}" for solver in part.solvers if failed[solver]]:
        total = counted(len(part.attempts) // len(part.solvers), "attempt")
        yield Finding(
            "No answer", f"Failed, timed out or crashed, of {total} each: {listed(clauses)}. These count as 0 digits."
        )


def _digits(part: Results) -> pd.DataFrame:
    return part.cells.pivot(index="cell", columns="solver", values="digits")


_RULES: tuple[Callable[[Results], Iterator[Finding]], ...] = (
    _which_solver,
    _most_accurate,
    _speed,
    _wider_arithmetic,
    _normal_equations_against_lstsq,
    _truncation,
    _silently_wrong,
    _no_answer,
    _memory,
)


def effect_finding(results: Results, effect: Effect) -> Finding:
    axis, changes = effect.axis, effect.changes
    title = f"Effect of {axis}"
    moved = changes[changes >= 1]
    if moved.empty:
        return Finding(title, f"Changing only {axis} moves no solver's median by as much as a digit.")
    named = moved if len(moved) <= _MOST_NAMED else moved.head(3)
    clauses = [f"{change:.1f} for {solver}" for solver, change in named.items()]
    if len(more := moved.drop(named.index)):
        clauses.append(f"{span(f'{more.min():.1f}', f'{more.max():.1f}')} for {len(more)} others")
    amounts = listed(clauses)
    rest = "; for the rest by less than 1" if len(moved) < len(changes) else ""
    own = effect.strongest[effect.strongest["solver"] == moved.index[0]].sort_values("digits", kind="stable")
    best, worst = own.iloc[-1], own.iloc[0]
    ends = [
        f"{cell['digits']:.1f} with {axis_text(axis, cell[axis])}" + " (at its own cond)" * bool(cell.get("own_cond"))
        for cell in (best, worst)
    ]
    return Finding(
        title,
        f"Changing only {axis} moves the median digits by up to {amounts}{rest}. At {results.where(best, but=[axis])}, "
        f"{best['solver']} has {listed(ends)}.",
    )
