"""A table's problem as its writer meant it: decimals, and exact sums and products of them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from lsqbench.arrays import Array

if TYPE_CHECKING:
    from lsqbench.exact.fractions import Fractions


@dataclass(frozen=True)
class Variable:
    """A column of `Written.variables`."""

    index: int


class Plain(Enum):
    """A column of [X y] that is built from nothing else."""

    READ = "measured"
    CODED = "an intercept or the code of a category, which no rounding could move"


@dataclass(frozen=True)
class Sum:
    left: "Term"
    right: "Term"


@dataclass(frozen=True)
class Product:
    left: "Term"
    right: "Term"


Term = Variable | Fraction | Sum | Product


def power(base: Term, exponent: int) -> Term:
    return Fraction(1) if not exponent else base if exponent == 1 else Product(power(base, exponent - 1), base)


def evaluator(variable: Callable[[Variable], Any], constant: Callable[[Fraction], Any]) -> Callable[[Term], Any]:
    """The value of a term, in any kind of number that has + and *. Terms share what they have in common."""

    @cache
    def value(term: Term) -> Any:
        match term:
            case Sum(left, right):
                return value(left) + value(right)
            case Product(left, right):
                return value(left) * value(right)
        return variable(term) if isinstance(term, Variable) else constant(term)

    return value


@dataclass(frozen=True)
class Written:
    terms: tuple[Term | Plain, ...]  # of each column of X, and last of y
    variables: Array  # the table's columns and rounded functions of them, as floats, where terms are built from them
    coded: tuple[int, ...] = ()  # the variables that are codes and not measurements

    @property
    def built(self) -> dict[int, Term]:
        """The terms that are more than their own floats, by column."""
        return {column: term for column, term in enumerate(self.terms) if not isinstance(term, Plain)}

    def exact_terms(self) -> "Callable[[Term], Fractions]":
        from lsqbench.exact.fractions import Fractions

        return evaluator(lambda variable: Fractions.meant(self.variables[:, variable.index]), Fractions.constant)

    def exact_columns(self, X: Array, y: Array) -> "dict[int, Fractions]":
        """Those of [X y] that are not exactly their floats."""
        from lsqbench.exact.fractions import Fractions

        value, built, columns = self.exact_terms(), self.built, {}
        for column, (floats, term) in enumerate(zip([*X.T, y], self.terms, strict=True)):
            if term != Plain.CODED:
                found = value(built[column]) if column in built else Fractions.meant(np.ascontiguousarray(floats))
                if column in built or not found.is_floats:
                    columns[column] = Fractions(np.broadcast_to(found.values, len(y)), found.unit)
        return columns
