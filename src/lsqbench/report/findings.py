"""The findings: sentences computed from the run. A rule with nothing to say returns nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, permutations

import numpy as np
import pandas as pd

from lsqbench.report.effects import Effect
from lsqbench.report.results import Results, spread_out
from lsqbench.report.scoreboard import LEVELS, relative_times
from lsqbench.report.words import axis_text, counted, listed, rough, size, span, value_text, verb
from lsqbench.text import number

NORMAL_EQUATIONS = ("numpy-solve", "scipy-solve-pos")
LSTSQ = ("scipy-lstsq", "numpy-lstsq")


@dataclass(frozen=True)
class Finding:
    title: str
    text: str


def findings(part: Results) -> list[Finding]:
    return [finding for rule in _RULES for finding in rule(part)]


def _which_solver(part: Results) -> Iterator[Finding]:
    level = LEVELS[part.dtype][1]
    cells = part.hold(["cond", "residual"])
    timed = cells[cells["timed"]].dropna(subset="seconds")
    cells = cells.drop(columns="seconds").merge(timed[["solver", "cond", "seconds"]], how="left")
    sentences = []
    for residual in spread_out(part.values("residual", cells), 2):
        by_cond = cells[cells["residual"] == residual].groupby("cond", dropna=False)
        choices = [(value_text(cond), _choice(part, cell, level)) for cond, cell in by_cond]
        clauses = []
        for choice, run in groupby(choices, key=lambda pair: pair[1]):
            conds = [cond for cond, _ in run]
            clauses.append(f"{choice} at cond {span(conds[0], conds[-1])}".removesuffix(" at cond nan"))
        sentences.append(f"With residual {number(residual)}: {'; '.join(clauses)}.")
    opening = "The fastest solver measured that has" if len(timed) else "The solvers that have"
    setting = part.setting(cells, but=["cond", "residual"])
    yield Finding(f"For {level} digits", f"{opening} {level} digits on every seed ({setting}). {' '.join(sentences)}")


def _choice(part: Results, cell: pd.DataFrame, level: int) -> str:
    enough = cell[cell["digits_low"] >= level]
    if enough.empty:
        return "none"
    if enough["seconds"].notna().any():
        return str(enough.sort_values("seconds")["solver"].iloc[0])
    if len(enough) == len(part.solvers) > 1:
        return "all"
    names = set(enough["solver"])
    if len(names) > max(3, len(part.solvers) / 2):
        return f"all but {listed(solver for solver in part.solvers if solver not in names)}"
    return listed(solver for solver in part.solvers if solver in names)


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
            f"{solver} {relative[solver]} ({relative[solver].spread}"
            + (f", in {relative[solver].cells:,} of {most:,} cells)" if relative[solver].cells < most else ")")
            for solver in others
        )
        yield Finding(
            "Speed",
            f"Time relative to {reference}, as the geometric mean (and range) over the cells where both answer, "
            f"rightly or not: {ratios}.",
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
    clauses = [
        f"{solver} in {len(cut[solver]):,}, "
        + (f"from a real cond of {rough(onset[solver])}" if onset[solver] < float("inf") else "all rank-deficient")
        for solver in sorted(cut, key=onset.__getitem__)
    ]
    sentences.append(f"Of {total} each, the reported rank is below the exact one for {'; '.join(clauses)}.")
    if never := [solver for solver in part.solvers if solver in ranked and solver not in cut]:
        sentences.append(f"{listed(never)} never {'truncates' if len(never) == 1 else 'truncate'} here.")
    yield Finding("Truncation", " ".join(sentences) + " It is a policy, not instability.")


def _silently_wrong(part: Results) -> Iterator[Finding]:
    sentences = []
    for solvable, qr in ((True, "has a digit"), (False, "has no digit either")):
        attempts = part.attempts[part.attempts["solvable"] == solvable]
        counts = attempts[attempts["silently_wrong"]].groupby("solver")["truncated"].agg(["size", "sum"])
        clauses = [
            f"{solver} in {row['size']:,}" + (f" ({row['sum']:,} truncated)" if row["sum"] else "")
            for solver, row in counts.sort_values("size", ascending=False, kind="stable").iterrows()
        ]
        if len(attempts):
            problems = counted(len(attempts) // len(part.solvers), "problem")
            sentences.append(f"Of {problems} where Householder QR {qr}: {listed(clauses or ['no solver'])}.")
    yield Finding("Silently wrong", f"An answer with no correct digit and no warning. {' '.join(sentences)}")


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
    amounts = listed(f"{change:.1f} for {solver}" for solver, change in moved.items())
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
