"""Text from users and solvers, made safe to show, and numbers as people write them."""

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
