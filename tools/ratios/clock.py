"""Side-by-side timing."""

import time
from collections.abc import Callable, Iterable
from statistics import geometric_mean, median


def race(*calls: Callable[[], object], least: int = 3, seconds: float = 0.3) -> list[float]:
    """The median seconds of each call. They take turns, so that a busy moment falls on all of them."""
    samples: list[list[float]] = [[] for _ in calls]
    deadline = time.perf_counter() + seconds
    while len(samples[0]) < least or time.perf_counter() < deadline:
        for call, taken in zip(calls, samples, strict=True):
            start = time.perf_counter()
            call()
            taken.append(time.perf_counter() - start)
    return [median(taken) for taken in samples]


def summary(ratios: Iterable[float]) -> str:
    values = list(ratios)
    return f"geometric mean {geometric_mean(values):.1f}x, least {min(values):.1f}x"


def row(label: object, *cells: str) -> None:
    print(f"  {label!s:<16}", *(f"{cell:>9}" for cell in cells), flush=True)
