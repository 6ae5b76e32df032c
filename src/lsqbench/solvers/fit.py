"""What a solver returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lsqbench.arrays import Array

# Returns coefficients, or an object with `.coef` and `.rank`.
SolverFunction = Callable[[Array, Array], Any]


@dataclass(frozen=True)
class Fit:
    coef: Array
    rank: int | None = None
