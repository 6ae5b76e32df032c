"""What a solver may return: coefficients, or an object that has them and perhaps a rank, a history and figures."""

import operator
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from lsqbench.arrays import Array, as_floats, as_vector
from lsqbench.errors import InputError
from lsqbench.scoring.attempt import Attempt, Status


def coefficients(returned: Any) -> Array:
    """Converting a lazy array waits for it."""
    coef = getattr(returned, "coef", None)
    try:
        return np.asanyarray(getattr(returned, "coef_", returned) if coef is None else coef)
    except ValueError:
        if isinstance(returned, tuple):  # as from numpy's and scipy's lstsq
            raise ValueError(f"The answer is a tuple of {len(returned)}; return only the coefficients.") from None
        raise


def read_answer(returned: Any, coef: Array, cols: int) -> Attempt:
    """Raises where the answer has the wrong form. A faulty history or figure is only left out, with a message."""
    coef = as_vector(coef, "The answer", cols).astype(np.float64)
    if not (hasattr(returned, "coef") or hasattr(returned, "coef_")):
        returned = None  # a Series has a rank and an info of its own
    faults: list[str] = []
    history = _history(getattr(returned, "history", None), cols, faults)
    info = _info(getattr(returned, "info", None), faults)
    if not np.isfinite(coef).all():  # the history then shows how it diverged
        return Attempt(Status.FAILED, "The answer holds NaN or inf.", history=history, info=info)
    rank = _rank(getattr(returned, "rank", getattr(returned, "rank_", None)), cols)
    return Attempt(Status.OK, " ".join(faults), coef, rank, history=history, info=info)


def _rank(rank: Any, cols: int) -> int | None:
    if rank is not None and not (hasattr(rank, "__index__") and 0 <= operator.index(rank) <= cols):
        raise ValueError(f"The rank must be a whole number from 0 to {cols}, not {rank!r}.")
    return None if rank is None else operator.index(rank)


def _history(iterates: Any, cols: int, faults: list[str]) -> Array | None:
    if iterates is None:
        return None
    try:
        return np.array([as_vector(iterate, "an iterate", cols) for iterate in iterates], np.float64)
    except (InputError, TypeError):
        faults.append(f"Its history is left out: each iterate must be {cols} coefficients.")
        return None


def _info(figures: Any, faults: list[str]) -> dict[str, float]:
    def is_number(value: Any) -> bool:
        return isinstance(value, Real) or (getattr(value, "ndim", None) == 0 and np.asarray(value).dtype.kind in "biuf")

    given = figures if isinstance(figures, Mapping) else {}
    usable = {key: value for key, value in given.items() if isinstance(key, str) and is_number(value)}
    if figures is not None and (given is not figures or len(usable) < len(given)):
        faults.append("Of its info, only numbers under a name are kept.")
    return {key: float(as_floats(value, key)) for key, value in usable.items()}
