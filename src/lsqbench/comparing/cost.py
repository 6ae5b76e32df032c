"""Changes in time, judged over asv's samples, and in memory."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from lsqbench.arrays import Array
from lsqbench.comparing.changes import Change, Verdict, direction
from lsqbench.comparing.pairs import Columns, Pair
from lsqbench.comparing.significance import discoveries, moderated_p

LEAST_TIME_RATIO = 1.2
# The least noise assumed between rounds, as a standard deviation of the logarithm of time
LEAST_NOISE = 0.02
LEAST_MEMORY_RATIO = 1.25
LEAST_BYTES = 250_000


def round_logs(side: Columns) -> Array:
    """One value a round: its samples share a process and a moment, so they are not independent."""
    return np.log([np.median(side["seconds"][side["round"] == number]) for number in np.unique(side["round"])])


def time_ratio(pair: Pair) -> float:
    return math.exp(round_logs(pair.new).mean() - round_logs(pair.base).mean())


def time_changes(pairs: Sequence[Pair], *, same_machine: bool) -> Iterator[Change]:
    logs = [(round_logs(pair.base), round_logs(pair.new)) for pair in pairs]
    spreads = [np.std(side, ddof=1) for both in logs for side in both if len(side) > 1]
    noise = max(float(np.median(spreads)), LEAST_NOISE) if spreads else math.inf
    significant = discoveries([moderated_p(base, new, noise) for base, new in logs])
    for pair, (base, new), stands in zip(pairs, logs, significant, strict=True):
        shift = new.mean() - base.mean()
        judged = same_machine and bool(spreads)
        if abs(shift) >= math.log(LEAST_TIME_RATIO) and (stands or not judged):
            before, after = (f"{math.exp(side.mean()) * 1e3:.3g} ms" for side in (base, new))
            verdict = direction(shift > 0) if judged else Verdict.NOT_JUDGED
            yield Change(verdict, "time", pair.solver, pair.cell, before, after, abs(shift) / math.log(2))


def memory_changes(pairs: Sequence[Pair]) -> Iterator[Change]:
    """Allocations are counted, not sampled, so there is no noise to test against."""
    for pair in pairs:
        base, new = (float(side["peak_bytes"][0]) for side in (pair.base, pair.new))
        if abs(new - base) >= LEAST_BYTES and max(base, new) >= LEAST_MEMORY_RATIO * min(base, new):
            size = math.log2(max(base, new) / max(min(base, new), LEAST_BYTES))
            before, after = (f"{peak / 1e6:.3g} MB" for peak in (base, new))
            yield Change(direction(new > base), "memory", pair.solver, pair.cell, before, after, size)
