"""Numbers and lists as they appear in sentences and tables."""

import math
from collections.abc import Sequence

from lsqbench.text import number


def tenths(digits: float | None) -> str:
    """Rounded down, so that a miss never reads as the target."""
    return "-" if digits is None or math.isnan(digits) else f"{math.floor(digits * 10) / 10:.1f}"


def digits_or_failure(digits: float | None) -> str:
    return "no answer" if digits is None else f"{tenths(digits)} digits"


def series(items: Sequence[str], most: int = 8) -> str:
    shown = list(items) if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "us")
    return f"{number(seconds * scale)} {unit}"
