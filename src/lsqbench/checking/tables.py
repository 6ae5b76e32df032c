"""The tables of a result, as text cells."""

from collections.abc import Sequence
from dataclasses import dataclass

from lsqbench.checking.outcome import Outcome, certified_digits
from lsqbench.checking.phrases import tenths
from lsqbench.checking.result import CheckResult
from lsqbench.text import duration, plain


@dataclass(frozen=True)
class Cell:
    text: str
    short: bool = False  # of the target


@dataclass(frozen=True)
class Table:
    """The first `labels` columns hold words, and the rest numbers."""

    header: list[str]
    rows: list[list[Cell]]
    labels: int = 1


def solver_table(result: CheckResult) -> Table:
    rows = [
        [
            Cell(outcome.solver),
            Cell(outcome.score.status.value, outcome.coef is None and not result.is_ill_posed),
            Cell("-" if outcome.score.rank is None else str(outcome.score.rank)),
            _digits(result, outcome.score.digits),
            _digits(result, outcome.score.digits_worst),
            _digits(result, outcome.prediction_digits),
            Cell(_shuffled(outcome)),
            Cell("-" if outcome.seconds is None else duration(outcome.seconds)),
        ]
        for outcome in result.outcomes
    ]
    return Table(["solver", "status", "rank", "digits", "worst", "predict", "shuffled", "time"], rows, labels=2)


def coefficient_table(result: CheckResult, columns: Sequence[int], value_format: str = "") -> Table:
    rows = [
        [
            Cell(plain(result.names[column]) + (" *" if result.zeros[column] else "")),
            Cell(format(float(result.exact_coef[column]), value_format)),
            *(
                Cell("-") if outcome.coefficient_digits is None else _digits(result, outcome.coefficient_digits[column])
                for outcome in result.outcomes
            ),
        ]
        for column in columns
    ]
    return Table(["coefficient", "exact", *(outcome.solver for outcome in result.outcomes)], rows)


def certified_table(result: CheckResult) -> Table | None:
    if result.certified is None:
        return None
    agreement = certified_digits(result.exact_coef, result.certified)
    rows = [
        [Cell(plain(name)), Cell(f"{certified:.15g}"), Cell(f"{exact:.15g}"), Cell(tenths(digits))]
        for name, certified, exact, digits in zip(
            result.names, result.certified, result.exact_coef, agreement, strict=True
        )
    ]
    return Table(["coefficient", "certified by NIST", "exact", "shared digits"], rows)


def _digits(result: CheckResult, digits: float) -> Cell:
    return Cell(tenths(digits), digits < result.target_digits and not result.is_ill_posed)


def _shuffled(outcome: Outcome) -> str:
    least, most = map(tenths, outcome.shuffled_range)
    if None in outcome.shuffled:
        return f"fails-{most}" if most != "-" else "fails"
    return least if least == most else f"{least}-{most}"
