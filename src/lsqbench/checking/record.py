"""A result as plain data, fit for strict JSON."""

import math
from dataclasses import asdict
from enum import Enum
from typing import Any

from lsqbench.arrays import Array
from lsqbench.checking.outcome import Outcome, certified_digits
from lsqbench.checking.result import CheckResult
from lsqbench.checking.wording import verdict


def solver_row(outcome: Outcome) -> dict[str, Any]:
    score = outcome.score
    return {
        "status": score.status.value,
        "digits": score.digits,
        "digits_worst": score.digits_worst,
        "rank": score.rank,
        "seconds": outcome.seconds,
        "timed_calls": outcome.timed_calls,
        "prediction_digits": outcome.prediction_digits,
        "shuffled_min": outcome.shuffled_range[0],
        "shuffled_max": outcome.shuffled_range[1],
        "shuffled_failures": outcome.shuffled.count(None),
        "truncated": score.truncated,
        "error": score.error,
        "backward_error": score.backward_error,
        "rss": score.rss,
        "message": score.message,
    }


def record(result: CheckResult) -> dict[str, Any]:
    def by_name(values: Array | None) -> dict[str, float] | None:
        return None if values is None else dict(zip(result.names, values.tolist(), strict=True))

    def against_certified(coef: Array | None) -> float | None:
        if coef is None or result.certified is None:
            return None
        return float(certified_digits(coef, result.certified).min())

    solvers = {
        outcome.solver: solver_row(outcome)
        | {
            "coef": by_name(outcome.coef),
            "coefficient_digits": by_name(outcome.coefficient_digits),
            "certified_digits": against_certified(outcome.coef),
        }
        for outcome in result.outcomes
    }
    return _strict(
        {
            "verdict": " ".join(verdict(result)),
            "recommended": result.recommended,
            "target_digits": result.target_digits,
            "target": result.target,
            "rows": result.rows,
            "cols": len(result.names),
            "dtype": result.dtype,
            "notes": result.notes,
            "rank": result.rank,
            "exact": by_name(result.exact_coef),
            "zeros": [name for name, zero in zip(result.names, result.zeros, strict=True) if zero],
            "certified": by_name(result.certified),
            "certified_digits": against_certified(result.exact_coef),
            "data_digits": result.data_digits,
            "cond": result.cond,
            "cond_scaled": result.cond_scaled,
            "residual": result.residual,
            "smallest_singular_value": result.smallest_singular_value,
            "cutoffs": result.cutoffs,
            "causes": result.causes,
            "findings": [asdict(finding) for finding in result.findings],
            "remedies": [asdict(remedy) | {"gain": remedy.gain, "helps": remedy.helps} for remedy in result.remedies],
            "shuffles": result.shuffles,
            "solvers": solvers,
        }
    )


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value.value if isinstance(value, Enum) else value
