"""Floats as Python integers and back, with no error on the way there and one rounding on the way back."""

import math

import numpy as np

from lsqbench.arrays import Array


def to_integers(values: Array, exponents: Array | int = 0) -> tuple[Array, int]:
    """Integers and a power, such that values · 2^exponents = integers · 2^power."""
    fractions, powers = np.frexp(values.astype(np.float64))
    mantissas = np.ldexp(fractions, 53).astype(np.int64)
    used = mantissas != 0
    # Without their trailing zeros, small whole numbers stay small.
    trailing = np.where(used, np.frexp(mantissas & -mantissas)[1] - 1, 0)
    powers = powers + trailing + exponents - 53
    power = int(powers[used].min()) if used.any() else 0
    return (mantissas >> trailing).astype(object) << np.where(used, powers - power, 0).astype(object), power


def rounded(numerator: int, power: int, denominator: int = 1) -> float:
    """numerator · 2^power / denominator, correctly rounded, as Python's division of integers is."""
    try:
        return (numerator << power) / denominator if power >= 0 else numerator / (denominator << -power)
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


def bit_length(integers: Array) -> int:
    return int(np.abs(integers).max()).bit_length()
