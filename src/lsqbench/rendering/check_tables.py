"""The tables of a check: of solvers, of coefficients, and of answers from elsewhere."""

import math
from collections.abc import Iterator

import numpy as np

from lsqbench.analysis.checking.examine import Diagnosis
from lsqbench.analysis.checking.outcome import Outcome
from lsqbench.rendering.document import Block, Table, Text
from lsqbench.rendering.words import two_lines
from lsqbench.scoring.attempt import Status
from lsqbench.scoring.metrics import certified_digits
from lsqbench.text import counted, duration, span, tenths

MOST_COEFFICIENTS = 10  # in a terminal


def solver_table(result: Diagnosis, brief: bool) -> list[Block]:
    def row(outcome: Outcome) -> dict[str, str | Text]:
        score, (least, most) = outcome.score, map(tenths, outcome.shuffled_range)
        least = "fails" if None in outcome.shuffled else least
        return {
            "solver": outcome.solver,
            "result": _standing(result, outcome),
            "correct digits": _digits(result, score.digits_worst),
            "rows shuffled": least if most in (least, "-") else f"{least}-{most}",
            "normwise": _digits(result, score.digits),
            "in predictions": _digits(result, outcome.prediction_digits),
            "time": "-" if outcome.seconds is None else duration(outcome.seconds),
        }

    rows = list(map(row, result.outcomes))
    if brief:
        is_unsteady = any(o not in result.steady and o not in result.missed for o in result.outcomes)
        hidden = [
            "normwise",
            *["rows shuffled"] * (not is_unsteady),
            *["in predictions"] * (is_unsteady or not result.missed),
        ]
        header = [title for title in rows[0] if title not in hidden]
        return [Table(header, [[row[title] for title in header] for row in rows], words=2)]
    orders = counted(result.shuffles, "other order")
    legend = f"Digits are those of the worst coefficient: with the rows as given, and in {orders}."
    legend += " Normwise is over all the coefficients together, and predictions are the fitted values."
    legend += f" Short means under {result.target_digits:g} digits, and wrong under 1."
    if any(outcome.score.truncated for outcome in result.outcomes):
        legend += " A rank is given where the solver dropped directions of X."
    if calls := sorted(len(outcome.timed.seconds) for outcome in result.outcomes if outcome.seconds):
        taken = "one call" if calls[-1] == 1 else f"the median of {span(str(calls[0]), str(calls[-1]))} calls"
        legend += f" Time is {taken}, on one thread."
    return [Table(list(rows[0]), [list(row.values()) for row in rows], words=2), Text(legend, "note")]


def _standing(result: Diagnosis, outcome: Outcome) -> Text:
    score = outcome.score
    if outcome.coef is None:
        return Text(score.status, "bad")
    word = "wrong" if score.digits_worst < 1 else "short" if outcome in result.missed else "right"
    word = "order-dependent" if word == "right" and outcome not in result.steady else word
    word = "random" if outcome.is_random(result.target_digits) else word
    words = ["unranked" if result.anatomy.is_ill_posed else word, *["warned"] * (score.status == Status.WARNED)]
    return Text(", ".join(words + [f"rank {score.rank}"] * score.truncated), "bad" if word != "right" else "")


def solver_messages(result: Diagnosis) -> list[Block]:
    messages = [f"{o.solver}: {o.score.message}" for o in result.outcomes if o.score.message]
    for outcome in result.outcomes:
        if outcome.coef is not None and not outcome.seconds:
            messages.append(f"{outcome.solver}, when timed: {outcome.timed.message}")
        if outcome.shared is not None and not outcome.is_random(result.target_digits):
            messages.append(
                f"{outcome.solver} is random: answers to identical input share {tenths(outcome.shared)} digits."
            )
    return [Text(message, "note") for message in messages]


def _digits(result: Diagnosis, digits: float) -> Text:
    return Text(tenths(digits), "bad" if digits < result.target_digits and not result.anatomy.is_ill_posed else "")


def _value(value: float, digits: int | None = None) -> str:
    return "NA" if math.isnan(value) else format(float(value), f".{digits}g" if digits else "")


def _shown(digits: np.ndarray, errors: np.ndarray) -> tuple[list[int], list[Block]]:
    """The least accurate coefficients, and a note if there are more. Among those with no digit, the error decides."""
    shown = sorted(
        np.lexsort([-errors, digits])[: MOST_COEFFICIENTS if len(digits) > MOST_COEFFICIENTS + 2 else None].tolist()
    )
    note = (
        f"None of the other {len(digits) - len(shown):,} coefficients is less accurate; --json and --out have them all."
    )
    return shown, [Text(note, "note")] * (len(shown) < len(digits))


def least_accurate(result: Diagnosis) -> Iterator[Block]:
    outcome, exact = result.in_focus[0], result.anatomy.exact
    assert outcome.coef is not None and outcome.error is not None and outcome.coefficient_digits is not None
    with np.errstate(all="ignore"):
        shown, note = _shown(outcome.coefficient_digits, np.abs(outcome.error / exact))
    rows: list[list[str | Text]] = [
        [
            result.problem.names[at],
            _value(exact[at], 9),
            "-" if math.isnan(result.errors[at]) else _value(result.errors[at], 3),
            _value(outcome.coef[at], 9),
            tenths(outcome.coefficient_digits[at]),
        ]
        for at in shown
    ]
    title = "minimum norm" if result.anatomy.dependent else "exact"
    yield from (Table(["coefficient", title, "std error", two_lines(outcome.solver), "digits"], rows), *note)


def answer_tables(result: Diagnosis, brief: bool) -> Iterator[Block]:
    names = result.problem.names
    for label, score in result.answer_scores.items():
        given, errors = score.given.coef, score.given.standard_errors
        with np.errstate(all="ignore"):
            shown, note = _shown(
                np.nan_to_num(score.coefficient_digits, nan=-1), np.abs(given.values / score.nearest - 1)
            )
        length = min((given.digits or 17) + 1, 10) if brief else None
        columns: dict[str, tuple[np.ndarray, int | None]] = {
            "given": (given.values, length),
            "nearest exact" if result.anatomy.dependent or score.without else "exact": (score.nearest, length),
            "digits": (score.coefficient_digits, 0),
        }
        if errors and score.error_digits is not None:
            columns["std error"] = errors.values, length and 4
            if not (brief and score.errors_right):
                columns["exact\nstd error"] = score.exact_errors, length and 4
            columns["its\ndigits"] = score.error_digits, 0
        rows = [
            [
                names[at],
                *(tenths(values[at]) if most == 0 else _value(values[at], most) for values, most in columns.values()),
            ]
            for at in (shown if brief else range(len(names)))
        ]
        yield from (Text("", lead=f"{label}:"), Table(["coefficient", *columns], rows), *note * brief)


def coefficient_table(result: Diagnosis) -> Iterator[Block]:
    problem, anatomy = result.problem, result.anatomy
    rows: list[list[str | Text]] = [
        [
            name + " *" * bool(anatomy.zeros[at]),
            _value(anatomy.exact[at]),
            "-" if math.isnan(result.errors[at]) else _value(result.errors[at], 6),
            *(
                "-" if o.coefficient_digits is None else _digits(result, o.coefficient_digits[at])
                for o in result.outcomes
            ),
        ]
        for at, name in enumerate(problem.names)
    ]
    yield Table(["coefficient", "exact", "standard error", *(two_lines(o.solver) for o in result.outcomes)], rows)
    which = " of the solution of minimum norm" * bool(anatomy.dependent)
    yield Text(f"The exact value of each{which}, and how many of its digits each solver got right.", "note")
    if anatomy.zeros.any():
        yield Text(
            "* The data cannot tell it from 0, so its error is measured against ‖y‖ / ‖its column‖.",
            "note",
        )
    yield from map(Text, against_nist(result))


def against_nist(result: Diagnosis) -> Iterator[str]:
    problem = result.problem
    if problem.certified is not None and problem.certified_errors is not None:
        pairs = (result.anatomy.exact, problem.certified), (result.errors, problem.certified_errors)
        coef, errors = (tenths(float(certified_digits(*pair).min())) for pair in pairs)
        yield f"The exact coefficients share {coef} digits with NIST's, and the standard errors {errors}."
