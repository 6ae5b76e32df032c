import json
import os
import re
import subprocess
import sys

import pytest

REORDERED = """
import functools as _functools

def _upside_down(solver):
    return _functools.wraps(solver)(lambda X, y: solver(X[::-1].copy(), y[::-1].copy()))

numpy_solve, scipy_solve_pos = _upside_down(numpy_solve), _upside_down(scipy_solve_pos)
_scipy_lstsq, numpy_lstsq = scipy_lstsq, _upside_down(numpy_lstsq)
scipy_lstsq = _upside_down(scipy_lstsq)
"""
BROKEN = """
def numpy_solve(X, y):
    raise ValueError("broken")

def scipy_lstsq(X, y):
    from lsqbench import exact_solution

    exact = exact_solution(X, y)
    return exact + 100 * (_scipy_lstsq(X, y).coef - exact)
"""


@pytest.mark.slow
def test_continuous_passes_reordered_rounding_and_names_broken_solvers(checkout, tmp_path):
    folder, commit = checkout
    library = folder / "src" / "lsqbench" / "solvers" / "library.py"

    def asv(*arguments):
        command = [sys.executable, "-m", "asv", *arguments]
        variables = os.environ | {"HOME": str(tmp_path), "PIP_NO_COMPILE": "0"}  # pip reads 0 here as "do not compile"
        return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)

    def continuous(change):
        library.write_text(library.read_text() + change)
        commit()
        done = asv("continuous", "--bench", "Accuracy", "HEAD~1", "HEAD")
        return done, set(re.findall(r"^\| \+ .*track_digits_lost\('([\w-]+)'", done.stdout, re.MULTILINE))

    assert asv("machine", "--yes").returncode == 0
    done, named = continuous(REORDERED)
    assert (done.returncode, named) == (0, set()), done.stdout + done.stderr
    done, named = continuous(BROKEN)
    assert (done.returncode, named) == (1, {"numpy-solve", "scipy-lstsq"}), done.stdout + done.stderr

    assert asv("publish").returncode == 0
    benchmarks = json.loads((folder / ".asv" / "html" / "index.json").read_text())["benchmarks"]
    assert {(b["pretty_name"], b["unit"]) for b in benchmarks.values()} == {
        ("Digits lost, of 16", "digits lost"),
        ("Time of one solve", "seconds"),
    }
