"""The answer of a check, in a few sentences: the first is the one to act on."""

import math
from collections.abc import Iterator

import numpy as np

from lsqbench.analysis.checking.examine import MATTERS, USUAL, Diagnosis
from lsqbench.analysis.checking.outcome import Outcome
from lsqbench.arrays import Array
from lsqbench.rendering.evidence import named, remedy_action
from lsqbench.scoring.given import AnswerScore
from lsqbench.solvers.table import DEFAULT_SOLVERS
from lsqbench.text import counted, duration, listed, rough, span, tenths


def verdict(result: Diagnosis) -> list[list[str]]:
    """Paragraphs of sentences."""
    answers = [list(_answer(result, *pair)) for pair in result.answer_scores.items()]
    supported = tenths(result.anatomy.data_digits)
    if result.anatomy.is_ill_posed:
        rounding = f"One {result.problem.X.dtype} rounding error in the data leaves {supported} digits of the fit."
        return [["This problem is ill-posed, so no solver is ranked.", rounding], *answers]
    missed = [outcome for outcome in result.in_focus if not (result.is_lstsq_fine and outcome.built_in in USUAL)]
    added = [outcome for outcome in result.steady if outcome.built_in not in DEFAULT_SOLVERS]
    paragraphs = [*answers, *([_is_fine(outcome)] for outcome in added), *(list(_miss(result, o)) for o in missed)]
    last = list(_recommendation(result, added, missed) if result.recommended else _no_solver(result, missed))
    if result.anatomy.data_digits < result.target_digits:
        last.append(f"The data itself supports only {supported} digits; any more describe its rounding.")
    return [sentences for sentences in (*paragraphs, [*last, *_beside_standard_errors(result)]) if sentences]


def _answer(result: Diagnosis, label: str, score: AnswerScore) -> Iterator[str]:
    if not score.right:
        needed = min(result.target_digits, score.given.coef.digits or math.inf)
        yield f"{label} is not right: it has {_too_few(result, score.coefficient_digits, needed)}."
        if left_out := np.flatnonzero(np.isnan(score.given.coef.values) & ~np.isnan(score.nearest)).tolist():
            yield f"It has no value for {named(result, left_out)}, without which the fit is worse."
        if not math.isnan(score.in_standard_errors):
            yield f"A coefficient is off by up to {_errors(score.in_standard_errors)}."
    elif score.digits_worst >= result.target_digits:
        yield f"{label} is right: every coefficient has at least {tenths(score.digits_worst)} correct digits."
    else:
        yield f"{label} is right, to all the digits that it was printed with."
    if score.without:
        yield f"That is with {named(result, score.without)} taken as a combination of the other columns."
    if score.given.was_in_days:
        yield "It counts time in days, and is shown here in seconds."
    if score.right and result.anatomy.dependent and not score.without:
        yield f"Of the many solutions, it is {'' if score.is_minimum_norm else 'not '}the one of minimum norm."
    if score.error_digits is not None:
        least = tenths(float(np.nanmin(score.error_digits)))
        other = f"Its standard errors share only {least} digits with the classical ones."
        yield "Its standard errors are right." if score.errors_right else other


def _miss(result: Diagnosis, outcome: Outcome) -> Iterator[str]:
    needed = f"where {result.target_digits:g} are needed"
    if outcome.is_random(result.target_digits) and outcome.sometimes_fails:
        yield f"{outcome.solver} is random: some calls give no answer."
    elif outcome.is_random(result.target_digits):
        yield f"{outcome.solver} is random: some calls keep only {tenths(outcome.least)} digits, {needed}."
    elif outcome.coefficient_digits is None:
        yield f"{outcome.solver} gives no answer here."
    else:
        anew = "Fitted anew, " * bool(result.answer_scores)
        yield f"{anew}{outcome.solver} has {_too_few(result, outcome.coefficient_digits, result.target_digits)}."
    if remedy := result.remedy(outcome.solver):
        yield f"{remedy_action(result, remedy)}, which gives {tenths(remedy.after)} digits."


def _too_few(result: Diagnosis, digits: Array, needed: float) -> str:
    least, worst = float(np.nanmin(digits)), named(result, [int(np.nanargmin(digits))])
    if len(digits) > 1 and np.nanmax(digits) < 1:
        return "no correct digit in any coefficient"
    has = "no correct digit" if least < 1 else f"only {tenths(least)} correct digits"
    return f"{has} in {worst}, where {needed:g} are needed"


def _keeps(outcome: Outcome) -> str:
    return f"keeps at least {tenths(outcome.least)} digits of every coefficient, in every row order tried"


def _is_fine(outcome: Outcome) -> str:
    return f"{outcome.solver} is fine here: it {_keeps(outcome)}."


def _recommendation(result: Diagnosis, added: list[Outcome], missed: list[Outcome]) -> Iterator[str]:
    (chosen,) = (outcome for outcome in result.outcomes if outcome.solver == result.recommended)
    remedies = [remedy for outcome in missed if (remedy := result.remedy(outcome.solver)) and not remedy.changes]
    if chosen not in result.steady:
        short = sum((digits or 0) < result.target_digits for digits in chosen.shuffled)
        yield f"{chosen.solver} keeps {tenths(chosen.worst)} digits of every coefficient."
        yield f"That depends on the row order: it missed in {short} of {counted(len(chosen.shuffled), 'shuffle')}."
    elif chosen in added or any(remedy.replacement == chosen.solver for remedy in remedies):
        pass
    elif chosen.built_in in USUAL or not result.missed:
        yield _is_fine(chosen)
    else:
        yield (
            f"With X as it is, {chosen.solver} {_keeps(chosen)}."
            if missed
            else f"Use {chosen.solver}: it {_keeps(chosen)}."
        )
    if (faster := result.faster) and faster.seconds and chosen.seconds:
        times = f"{duration(faster.seconds)}, where {chosen.solver} takes {duration(chosen.seconds)}"
        yield f"{faster.solver} keeps {tenths(faster.least)} digits in {times}."


def _no_solver(result: Diagnosis, told: list[Outcome]) -> Iterator[str]:
    others = [outcome for outcome in result.outcomes if outcome not in told]
    if not others:
        return
    if not (answered := [outcome for outcome in others if outcome.coef is not None]):
        yield f"No {'other ' * bool(told)}solver tried gave an answer."
        return
    best = max(answered, key=lambda outcome: outcome.score.digits_worst)
    nearest = f"; {best.solver} has {tenths(best.worst)}" * (best.score.digits_worst >= 1)
    yield f"With X as it is, no solver tried keeps {counted(result.target_digits, 'digit')}{nearest}."


def _beside_standard_errors(result: Diagnosis) -> Iterator[str]:
    sizes = {o.solver: size for o in result.outcomes if not math.isnan(size := result.error_size(o))}
    if large := [solver for solver, size in sizes.items() if size >= MATTERS]:
        ends = (rough(end(sizes[solver] for solver in large)) for end in (min, max))
        yield f"The error of {listed(large, most=5)} matters statistically: it is {span(*ends)} standard errors."
    elif sizes:
        yield f"No solver's error matters statistically: the largest is {_errors(max(sizes.values()))}."
    if (np.abs(result.anatomy.exact) < result.errors).all():
        yield "Every coefficient is within its standard error of 0, however many digits are computed."


def _errors(count: float) -> str:
    return f"{rough(count)} standard errors"
