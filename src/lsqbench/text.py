"""Text from users and solvers, made safe to show, and numbers as people write them."""

from collections.abc import Iterable
from traceback import TracebackException

MESSAGE_LENGTH = 300


def plain(text: object) -> str:
    """One line with no control characters, so that a terminal shows it and does not obey it."""
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in str(text))


def describe(error: BaseException) -> str:
    """An exception or a warning in one short line."""
    message = TracebackException.from_exception(error, limit=0)  # safe even where the error's own str raises
    return plain(f"{type(error).__name__}: {message}"[:MESSAGE_LENGTH]).strip(": ")


def number(value: float) -> str:
    """1e6, 2.5e-3 and 100 rather than 1000000.0, 0.0025 and 1e+02."""
    if value == 0 or 0.1 <= abs(value) < 1000 or not abs(value) < float("inf"):
        return f"{value:.3g}"
    mantissa, exponent = f"{value:.2e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], joint: str = "and", most: int | None = None) -> str:
    """a, b and c; past `most` items, the rest are only counted."""
    shown = list(items)
    if most is not None and len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def duration(seconds: float) -> str:
    return _in_units(seconds, {"s": 1, "ms": 1e-3, "µs": 1e-6})


def size(count: float) -> str:
    return _in_units(count, {"GB": 1e9, "MB": 1e6, "kB": 1e3, "B": 1})


def _in_units(value: float, units: dict[str, float]) -> str:
    value = float(f"{value:.2g}")
    name = next((name for name, unit in units.items() if value >= unit), list(units)[-1])
    return f"{value / units[name]:g} {name}"
