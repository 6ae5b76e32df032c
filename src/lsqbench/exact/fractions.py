"""Columns of rational numbers: the decimals that floats stand for, and exact sums and products of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from lsqbench.arrays import Array
from lsqbench.exact.gram import Columns
from lsqbench.exact.integers import bit_length, to_integers

DIGITS = 15  # every decimal of this length has a float of its own
EXACT_POWER = 22  # the largest power of ten that is a float
PIECE_BITS = 52
# Longer integers cannot be spread over the range of floats. A result that needs more is rounded.
MOST_BITS = 1900


@dataclass(frozen=True)
class Fractions:
    """values · unit. The values are floats, taken as they are, or Python integers; a single one is a constant."""

    values: Array
    unit: Fraction = Fraction(1)

    @staticmethod
    def constant(value: Fraction) -> "Fractions":
        return Fractions(np.array([value.numerator], object), Fraction(1, value.denominator))

    @staticmethod
    def meant(floats: Array) -> "Fractions":
        """The decimals that these floats stand for, if none has more than 15 significant digits; else the floats."""
        if not all(map(_is_short, floats[:: len(floats) // 16 + 1].tolist())):
            return Fractions(floats)
        found = _at_one_scale(floats) or _at_own_scales(floats)
        is_binary = found is not None and found.unit.denominator.bit_count() == 1 and found.values.dtype != object
        return Fractions(floats) if found is None or is_binary or found.bits > MOST_BITS else found

    @property
    def is_floats(self) -> bool:
        return self.unit == 1 and self.values.dtype != object

    @cached_property
    def whole(self) -> "Fractions":
        """The same numbers, with Python integers for values."""
        if self.values.dtype == object:
            return self
        integers, power = to_integers(self.values)
        return Fractions(integers, self.unit * Fraction(2) ** power)

    @cached_property
    def bits(self) -> int:
        return bit_length(self.values if self._is_short_whole else self.whole.values)

    @cached_property
    def _is_short_whole(self) -> bool:
        values = self.values
        return values.dtype != object and np.abs(values).max() < 2**53 and bool((np.rint(values) == values).all())

    @property
    def _is_signs(self) -> bool:
        return self._is_short_whole and self.bits <= 1

    def __mul__(self, other: "Fractions") -> "Fractions":
        are_floats = object not in (self.values.dtype, other.values.dtype)
        are_short = self._is_short_whole and other._is_short_whole and self.bits + other.bits <= 53
        if are_short or (are_floats and (self._is_signs or other._is_signs)):
            return Fractions(self.values * other.values, self.unit * other.unit)
        return Fractions(self.whole.values * other.whole.values, self.whole.unit * other.whole.unit)._bounded()

    def __add__(self, other: "Fractions") -> "Fractions":
        left, right = in_one_unit([self, other])
        return Fractions(left.whole.values + right.whole.values, left.unit)._bounded()

    def _bounded(self) -> "Fractions":
        return self if self.bits <= MOST_BITS else Fractions(self.rounded())

    def rounded(self) -> Array:
        """Correctly, or an OverflowError."""
        if self.is_floats:
            return self.values
        top, bottom = self.unit.as_integer_ratio()
        if self._is_short_whole and max(self.bits + top.bit_length(), bottom.bit_length()) <= 53:
            return self.values * top / bottom
        top, bottom = self.whole.unit.as_integer_ratio()
        return (self.whole.values * top / bottom).astype(np.float64)

    def pieces(self, bits: int | None = None) -> tuple[list[Array], Fraction]:
        """Floats of the numbers' signs that sum to them, and their unit, which depends only on `unit` and `bits`."""
        if self.values.dtype != object:
            return [self.values], self.unit
        middle = (bits or self.bits) // 2
        sizes, signs = np.abs(self.values), np.where(self.values < 0, -1.0, 1.0)
        places = reversed(range(0, max(self.bits, 1), PIECE_BITS))
        pieces = [np.ldexp(signs * (sizes >> at & 2**PIECE_BITS - 1).astype(np.float64), at - middle) for at in places]
        return [piece for piece in pieces if piece.any()] or pieces[:1], self.unit * 2**middle


def in_one_unit(columns: Sequence[Fractions]) -> list[Fractions]:
    wholes = [column.whole for column in columns]
    tops, bottoms = zip(*(column.unit.as_integer_ratio() for column in wholes), strict=True)
    unit = Fraction(math.gcd(*tops), math.lcm(*bottoms))
    return [Fractions(column.values * int(column.unit / unit), unit) for column in wholes]


def as_columns(X: Array, y: Array, exact: dict[int, Fractions], weights: Fractions | None) -> Columns:
    """[X y], with the columns in `exact` in place of their floats."""
    rows, cols = X.shape
    bits = None
    if rows < cols and exact:  # the solver of wide problems needs one unit for all of X
        own = in_one_unit([exact.get(column) or Fractions(X[:, column]) for column in range(cols)])
        bits = max(column.bits for column in own)
        exact = exact | dict(enumerate(own)) if bits <= MOST_BITS else {}
    heads, units = np.empty((rows, cols + 1), order="F"), [Fraction(1)] * (cols + 1)
    floats = [column for column in range(cols) if column not in exact]
    heads[:, floats], heads[:, cols] = X[:, floats], y
    tails, owners = [], []
    for column, numbers in exact.items():
        (heads[:, column], *rest), units[column] = numbers.pieces(bits if column < cols else None)
        tails += rest
        owners += [column] * len(rest)
    parts = [heads[:, :cols], heads[:, cols:], *([np.array(tails).T] if tails else [])]
    if weights is None:
        return Columns(*parts, owners=owners, units=units)
    # A row whose weight is a sum counts as that row once for each piece.
    pieces, unit = weights.pieces()
    used = np.nonzero(pieces)
    # The root of the unit scales only the norms, for which 64 bits are enough.
    root = Fraction(math.isqrt(unit.numerator * unit.denominator << 128), unit.denominator << 64)
    parts = parts if len(pieces) == 1 and pieces[0].all() else [part[used[1]] for part in parts]
    return Columns(*parts, weights=np.array(pieces)[used], owners=owners, units=[own * root for own in units])


def _is_short(value: float) -> bool:
    return float(f"{value:.{DIGITS}g}") == value


def _at_one_scale(floats: Array) -> Fractions | None:
    """For the usual column, which fits 15 digits at one number of decimals."""
    places = DIGITS - 1 - Decimal(float(np.abs(floats).max())).adjusted()
    if places < 0:
        return None
    places = min(places, EXACT_POWER)
    integers = np.rint(floats * 10.0**places)
    # Both are exact, so their quotient is the decimal's float.
    if not (integers / 10.0**places == floats).all():
        return None
    common = int(np.gcd.reduce(integers.astype(np.int64))) or 1
    return Fractions(integers / common, Fraction(common, 10**places))


def _at_own_scales(floats: Array) -> Fractions | None:
    sizes = np.abs(floats)
    places = (DIGITS - 1 - np.floor(np.log10(np.where(sizes > 0, sizes, sizes.max())))).astype(int)
    scales = 10.0 ** places.clip(0, EXACT_POWER)
    integers = np.rint(floats * scales)
    for row in np.flatnonzero((integers / scales != floats) | (places < 0) | (places > EXACT_POWER)):
        if not _is_short(value := float(floats[row])):
            return None
        digits, power = f"{value:.{DIGITS - 1}e}".split("e")
        integers[row], places[row] = int(digits.replace(".", "")), DIGITS - 1 - int(power)
    most = int(places.max())
    factors = np.array([10**shift for shift in range(most - places.min() + 1)], object)
    values = integers.astype(np.int64).astype(object) * factors[most - places]
    common = math.gcd(*values) or 1
    return Fractions(values // common, common / Fraction(10) ** most)
