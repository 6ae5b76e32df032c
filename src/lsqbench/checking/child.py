"""What runs inside the sandbox: the problem, its variants, and lines of Python as solvers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.linalg

import lsqbench
from lsqbench.arrays import Array


@dataclass(frozen=True)
class Held:
    X: Array
    y: Array


def save(folder: Path, X: Array, y: Array) -> None:
    np.save(folder / "X.npy", X)
    np.save(folder / "y.npy", y)


def as_given(folder: Path) -> Held:
    return Held(*(np.asarray(np.load(folder / name, mmap_mode="r")) for name in ("X.npy", "y.npy")))


def shuffled(folder: Path, seed: int) -> Held:
    given = as_given(folder)
    order = np.random.default_rng(seed).permutation(len(given.y))
    X = given.X.T.take(order, axis=1).T if given.X.flags.f_contiguous else given.X.take(order, axis=0)
    return Held(X, given.y[order])


def without_residual(folder: Path, exact: Array) -> Held:
    given = as_given(folder)
    return Held(given.X, (given.X @ exact).astype(given.y.dtype))


def run_line(line: str, X: Array, y: Array) -> Any:
    """Lines come from `lines.py` alone, which puts nothing but numbers into them."""
    names = {"np": np, "scipy": scipy, "lsqbench": lsqbench, "X": X, "y": y}
    exec(line, names)
    return names["coef"]
