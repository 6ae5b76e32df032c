"""One problem under examination: what the causes and the remedies are both judged from."""

from collections.abc import Sequence
from dataclasses import dataclass

from lsqbench.arrays import Array
from lsqbench.checking.bench import LOST, Bench
from lsqbench.checking.phrases import series
from lsqbench.checking.sensitivity import Sensitivity
from lsqbench.checking.structure import Dependence
from lsqbench.scoring.attempt import Attempt
from lsqbench.scoring.metrics import coefficient_digits
from lsqbench.scoring.reference import Reference
from lsqbench.text import plain


@dataclass(frozen=True)
class Labels:
    """What the user calls the columns and rows. With no `row_numbers`, rows count from 0."""

    names: tuple[str, ...]
    row_numbers: Array | None = None

    def columns(self, indices: Sequence[int]) -> str:
        return series([f"'{plain(self.names[index])}'" for index in indices])

    def rows(self, indices: Array) -> list[int]:
        return (indices if self.row_numbers is None else self.row_numbers[indices]).tolist()


@dataclass(frozen=True)
class Case:
    reference: Reference
    dependence: Dependence
    sensitivity: Sensitivity
    labels: Labels
    bench: Bench
    target: float

    @property
    def is_deficient(self) -> bool:
        """A wide X counts too: its solution is no more unique."""
        return bool(self.dependence.involved)

    @property
    def is_ill_posed(self) -> bool:
        return self.sensitivity.data_digits < 1 and not self.is_deficient

    def worst(self, attempt: Attempt) -> float | None:
        """The digits of the worst coefficient, if there is an answer."""
        if attempt.coef is None:
            return None
        return float(coefficient_digits(self.reference, attempt.coef, self.sensitivity.zeros).min())

    def reaches(self, attempt: Attempt) -> bool:
        return (self.worst(attempt) or 0) >= self.target

    def missed(self, attempts: dict[str, Attempt]) -> dict[str, Attempt]:
        """Worst first. A timeout or a crash says nothing about the data, so it is left out."""
        short = [name for name, attempt in attempts.items() if attempt.status not in LOST and not self.reaches(attempt)]
        return {name: attempts[name] for name in sorted(short, key=lambda name: self.worst(attempts[name]) or 0)}

    def is_truncated(self, attempt: Attempt) -> bool:
        return attempt.rank is not None and attempt.rank < self.reference.exact.rank
