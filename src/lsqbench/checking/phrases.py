"""Numbers and lists as they appear in sentences and tables."""

import math
from collections.abc import Sequence

from lsqbench.text import listed


def tenths(digits: float | None) -> str:
    """Rounded down, so that a miss never reads as the target."""
    return "-" if digits is None or math.isnan(digits) else f"{math.floor(digits * 10) / 10:.1f}"


def digits_or_failure(digits: float | None) -> str:
    return "no answer" if digits is None else f"{tenths(digits)} digits"


def series(items: Sequence[str], most: int = 8) -> str:
    return listed(items, most=most)
