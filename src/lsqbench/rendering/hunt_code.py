"""A failure as lines of Python, and a hunt as a pytest file that needs only numpy and the solver."""

import math
import os
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import reduce
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Template

from lsqbench.analysis.hunting.kinds import Failure
from lsqbench.analysis.hunting.search import Hunt
from lsqbench.analysis.hunting.shrinking import READABLE
from lsqbench.arrays import Array
from lsqbench.errors import InputError
from lsqbench.problems.twists import EARLIER, STORAGE
from lsqbench.rendering.hunt_words import headline, labels
from lsqbench.scoring.attempt import LOST, Status
from lsqbench.solvers.solver import Solver
from lsqbench.text import plain

WIDTH = 76
# A failure that shows in 1 call of n has 3n calls. Four times as many miss it once in 160,000 runs.
MORE_CALLS = 4


def numbers(values: Any) -> str:
    """The shortest text that reads back as the same floats."""
    if values.ndim:
        return f"[{', '.join(map(numbers, values))}]"
    if values == 0:
        return "-0.0" if np.signbit(values) else "0"  # the sign picks a Householder reflection
    long = np.format_float_scientific(values, trim="-", exp_digits=1).replace("e+", "e")
    return np.format_float_positional(values, trim="-") if 1e-3 <= abs(values) < 1e4 else long


def is_built(failure: Failure) -> bool:
    recipe = failure.probe.recipe
    return failure.X.size > READABLE and recipe is not None and not recipe.is_a_cell


def input_lines(failure: Failure) -> list[str]:
    """They set X, y and any weights."""
    arrays = {name: values for name in ("X", "y", "weights") if (values := getattr(failure, name)) is not None}
    if not (is_built(failure) and failure.probe.recipe):
        return [line for name, values in arrays.items() for line in _assignment(name, values)]
    lines = _statements(*failure.probe.recipe.lines())
    return lines + [f"{name} = {name}.astype(np.float32)" for name in arrays if failure.X.dtype == np.float32]


def storage_lines(failure: Failure) -> list[str]:
    return _statements(STORAGE[failure.probe.storage]) if failure.probe.storage else []


def pytest_file(hunt: Hunt, folder: Path) -> str:
    """For a file in `folder`, which finds the solver by a relative path."""
    brief = hunt.brief
    tests = [
        {
            "name": "_".join(["test", str(place), *re.findall("[a-z0-9]+", " ".join(labels(failure)).lower())]),
            "comment": textwrap.wrap(plain(headline(failure)), 110),
            # A hang or a crash would take pytest along, and what a solver keeps would pass from test to test.
            "is_apart": failure.varies or failure.status in LOST,
            "body": [*_typed_solver(failure), *_body(failure, brief.timeout)],
        }
        for place, failure in enumerate(hunt.failures, 1)
    ]
    template = (files("lsqbench.rendering") / "templates" / "hunt_tests.txt").read_text(encoding="utf-8")
    return Template(template, trim_blocks=True, keep_trailing_newline=True).render(
        tests=tests,
        brief=brief,
        name=plain(brief.solver.name),
        apart=any(test["is_apart"] for test in tests),
        earlier=any(failure.probe.earlier for failure in hunt.failures),
        line=all(failure.typed for failure in hunt.failures),
        **_location(brief.solver, folder),
    )


def _statements(*lines: str) -> list[str]:
    return [statement for line in lines for statement in line.split("; ")]


def _assignment(name: str, values: Array) -> list[str]:
    start, end = f"{name} = np.array(", ", np.float32)" if values.dtype == np.float32 else ", float)"
    if len(whole := start + numbers(values) + end) <= WIDTH:
        return [whole]
    parts = [f"{numbers(row)}," for row in values] if values.ndim == 2 else [numbers(values)[1:-1] + ","]
    wrapped = (textwrap.wrap(part, WIDTH - 4, break_on_hyphens=False) for part in parts)
    return [f"{start}[", *(f"    {line}" for lines in wrapped for line in lines), f"]{end}"]


def _body(failure: Failure, timeout: float) -> Iterator[str]:
    probe = failure.probe
    given = "X, y" if failure.weights is None else "X, y, weights=weights"
    lines = [*input_lines(failure), *_assignment("exact", failure.exact)]
    if probe.earlier:
        lines += ["weights = None"] * (failure.weights is None) + ["kept = deepcopy((X, y, weights))"]
        lines += [*_statements(EARLIER[probe.earlier]), *storage_lines(failure)]
        lines += ["with suppress(Exception):", f"    solve({given})  # an earlier call", "X, y, weights = kept"]
    # Rounded down, unless that would let today's answer pass
    needed = {
        measure.norm: measure.needed if 0 < measure.shortfall < 0.1 else math.floor(10 * measure.needed) / 10
        for measure in failure.ruling.measures
        if measure.needed > 0
    }
    may_refuse = ", may_refuse=True" * (not failure.ruling.is_unique or "integer" in probe.storage)
    lines += [f"faulthandler.dump_traceback_later({timeout}, exit=True)"] * (failure.status == Status.TIMEOUT)
    lines += [*storage_lines(failure), f"assert_right(solve, {given}, exact=exact, needed={needed}{may_refuse})"]
    if failure.varies:
        yield f"for seed in range({MORE_CALLS * probe.calls}):"
        yield from (f"    {line}" for line in ["np.random.seed(seed)", *lines])
    else:
        yield from ["np.random.seed(0)", *lines]


def _typed_solver(failure: Failure) -> list[str]:
    if not failure.typed:
        return []
    used = [module for module in ("scipy.linalg", "lsqbench") if f"{module}." in " ".join(failure.typed)]
    statements = [*(f"import {module}" for module in used), *failure.typed, "return coef"]
    return ["def solve(X, y, weights=None):", *(f"    {statement}" for statement in statements), ""]


def _location(solver: Solver, folder: Path) -> dict[str, str]:
    """Each value is Python, so that no name can be taken for code."""
    call = solver.call
    if not isinstance(call, str):
        module, name = getattr(call, "__module__", "__main__"), getattr(call, "__qualname__", "<object>")
        file = getattr(sys.modules.get(module), "__file__", None)
        # A wrapper can bear the name of what it wraps.
        named = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), sys.modules.get(module))
        if module == "__main__" or named != call or not file:
            raise InputError("A test file cannot import this solver; define it at the top of a file of its own.")
        call = f"{module}:{name}" if "." in module or not file.endswith(f"{module}.py") else f"{file}:{name}"
    place, _, function = call.rpartition(":")
    params = f", **{dict(solver.params)!r}" * bool(solver.params)
    if place.endswith(".py"):
        first, *rest = function.split(".")
        found = f"[{first!r}]" + "".join(f".{part}" for part in rest if part.isidentifier())
        return {"file": repr(os.path.relpath(place, folder)), "function": found, "params": params}
    return {"module": repr(call), "folder": repr(os.path.relpath(Path.cwd(), folder)), "params": params}
