"""The sentences of a result, shared by the terminal, the page and the notebook."""

import math

import numpy as np

from lsqbench.checking.case import Labels
from lsqbench.checking.outcome import Outcome
from lsqbench.checking.phrases import digits_or_failure, series, tenths
from lsqbench.checking.remedies import Change, Remedy
from lsqbench.checking.result import CheckResult
from lsqbench.solvers.table import THE_FOUR
from lsqbench.text import counted, number, plain

SMALL_SHARE = 1e-3
_CHANGES = {
    Change.SCALE_COLUMNS: "scale the columns",
    Change.CENTRE: "centre in place of the column of ones",
    Change.HEAVY_ROWS_FIRST: "put heavy rows first",
    Change.CUTOFF: "set another cutoff",
    Change.FLOAT64: "compute in float64",
}


def verdict(result: CheckResult) -> list[str]:
    """The answer, then what qualifies it."""
    if result.is_ill_posed:
        return [
            "This problem is ill-posed, so no solver is ranked.",
            f"One {result.dtype} rounding error in the data leaves {tenths(result.data_digits)} digits of the exact "
            "coefficients.",
        ]
    sentences = _recommendation(result, result.fastest) if result.fastest else _no_recommendation(result)
    if result.data_digits < result.target_digits:
        sentences.append(
            f"The data itself supports only {tenths(result.data_digits)} digits; any more describe its rounding."
        )
    return sentences + _predictions(result)


def _target(result: CheckResult) -> str:
    return counted(result.target_digits, "digit")


def _recommendation(result: CheckResult, best: Outcome) -> list[str]:
    good = sum(outcome.reaches(result.target_digits) for outcome in result.outcomes)
    if good > 1:
        standing = f"it is the fastest of the {good} solvers that keep"
    else:
        standing = "it is the only solver tried that keeps" if len(result.outcomes) > 1 else "it keeps"
    sentences = [f"Use {best.solver}: {standing} {_target(result)} in every coefficient."]
    if short := sum((digits or 0) < result.target_digits for digits in best.shuffled):
        sentences.append(
            f"That depends on the row order: it missed in {short} of {counted(len(best.shuffled), 'shuffle')}."
        )
    return sentences


def _no_recommendation(result: CheckResult) -> list[str]:
    answered = [outcome for outcome in result.outcomes if outcome.coef is not None]
    if not answered:
        return ["No solver tried gave an answer."]
    best = max(answered, key=lambda outcome: outcome.score.digits_worst)
    sentences = [f"No solver tried keeps {_target(result)} in every coefficient."]
    if len(result.outcomes) > 1 and best.score.digits_worst >= 1:
        sentences.append(f"The nearest is {best.solver}, with {tenths(best.score.digits_worst)}.")
    if any(remedy.reaches_target and remedy.helps for remedy in result.remedies):
        sentences.append("One of the remedies does reach the target.")
    return sentences


def _predictions(result: CheckResult) -> list[str]:
    missed = [o for o in result.outcomes if o.coef is not None and not o.reaches(result.target_digits)]
    both = [o.solver for o in missed if o.prediction_digits < result.target_digits]
    only = [o.solver for o in missed if o.solver not in both]
    groups = (
        (both, "both coefficients and predictions fall short"),
        (only, "coefficients fall short but predictions do not"),
    )
    return [
        f"With {'every solver' if len(names) == len(result.outcomes) > 1 else series(names)}, {effect}."
        for names, effect in groups
        if names
    ]


def problem(result: CheckResult) -> str:
    shape = f"{counted(result.rows, 'row')} x {counted(len(result.names), 'column')}"
    basis = " in its independent columns" if result.rank < min(result.rows, len(result.names)) else ""
    return (
        f"Target '{plain(result.target)}', {shape}, {result.dtype}, rank {result.rank}. "
        f"The data supports {tenths(result.data_digits)} digits{basis}."
    )


def conditioning(result: CheckResult) -> str:
    is_singular = result.rank < min(result.rows, len(result.names))
    if is_singular:
        text = "cond is infinite, scaled or not."
    else:
        text = f"cond is {number(result.cond)}, and {number(result.cond_scaled)} with the columns scaled."
    smallest = result.smallest_singular_value
    if not 0 < smallest < math.inf:
        return text
    margins = [
        f"{number(max(smallest / cutoff, cutoff / smallest))} times {'above' if smallest > cutoff else 'below'} "
        f"the cutoff of {name}"
        for name, cutoff in result.cutoffs.items()
    ]
    return f"{text} The smallest {'nonzero ' if is_singular else ''}singular value is {series(margins)}."


def no_cause(result: CheckResult) -> str:
    """For a result with no findings."""
    missed = [o for o in result.outcomes if o.solver in THE_FOUR and not o.reaches(result.target_digits)]
    if not missed:
        return f"None was found that costs numpy's or scipy's solve or lstsq the target of {_target(result)}."
    text = "None of the known causes explains the miss."
    answers = [outcome.coefficient_digits for outcome in missed if outcome.coefficient_digits is not None]
    if not answers:
        return text
    column = int(np.min(answers, axis=0).argmin())
    if result.shares[column] < SMALL_SHARE and not result.zeros[column]:
        text += (
            f" The term in {Labels(result.names).columns([column])} is only {number(result.shares[column])} "
            "of the size of y, and so small a term keeps fewer digits."
        )
    return text


def zeros(result: CheckResult) -> str | None:
    if not (count := int(result.zeros.sum())):
        return None
    return (
        f"* The data cannot tell {'this coefficient' if count == 1 else f'{count} coefficients'} from 0, "
        "so digits there are measured against the size of y over that of the column."
    )


def legend(result: CheckResult) -> str:
    calls = sorted({outcome.timed_calls for outcome in result.outcomes if outcome.timed_calls})
    text = (
        "Correct digits: overall, in the worst coefficient, in predictions, and in the worst "
        f"after {counted(result.shuffles, 'row shuffle')}."
    )
    if not calls:
        return text
    if calls == [1]:
        return f"{text} Time: one call, one thread."
    span = f"{calls[0]} to {calls[-1]}" if len(calls) > 1 else calls[0]
    return f"{text} Time: best of {span} calls, one thread."


def messages(result: CheckResult) -> list[str]:
    return [f"{outcome.solver}: {outcome.score.message}" for outcome in result.outcomes if outcome.score.message]


def remedy_effect(remedy: Remedy) -> str:
    change = f"{digits_or_failure(remedy.before)} to {digits_or_failure(remedy.after)}"
    short = "" if remedy.reaches_target else ", still short"
    if remedy.replacement:
        return f"Use {remedy.replacement} in place of {remedy.solver}: from {change}{short}."
    return f"{_CHANGES[remedy.change].capitalize()}: {remedy.solver} goes from {change}{short}."


def unhelpful(result: CheckResult) -> str | None:
    tried = [
        f"use {remedy.replacement}" if remedy.replacement else f"{_CHANGES[remedy.change]} ({remedy.solver})"
        for remedy in result.remedies
        if not remedy.helps
    ]
    return f"Tried, with less than a digit gained: {'; '.join(tried)}." if tried else None
