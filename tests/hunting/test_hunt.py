import functools
import importlib
import json
import shutil
import signal
import subprocess
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from oracle import oracle
from support import COMMAND, lsqbench, refusal

from lsqbench import InputError, hunt
from lsqbench.analysis.hunting.kinds import Failure
from lsqbench.analysis.hunting.probing import Probe, Prober
from lsqbench.api.hunting import HuntResult, brief_of, run_hunt
from lsqbench.engine.bench import Bench
from lsqbench.problems.problem import Problem
from lsqbench.scoring.attempt import Status

FAULTY = Path(__file__).with_name("faulty.py")
FIXED = "from lsqbench import exact_solution as {}\n"


def hunt_until(solver, is_done=lambda tally, failures: bool(failures), dtype="float64"):
    """Ended by what it has found, and never by the clock."""
    return run_hunt(brief_of(solver, None, dtype, 300, 0, None), lambda _, *found: is_done(*found))


def outcomes(file):
    """Of the file's tests, run from another folder. pytest itself would take longer to start than all of them."""
    script = f"""
import runpy
for name, test in runpy.run_path({str(file)!r}).items():
    if name.startswith("test_"):
        try:
            print(test() or "passed")
        except Exception:
            print("failed")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd="/")
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


@pytest.mark.parametrize(
    ("name", "most_entries", "words"),
    [
        ("drops_the_last_block", 257, "1. wrong-answer (257 x 1)"),
        ("reads_in_c_order", 6, "Fortran order"),
        ("squares_the_weights", 2, "weights = "),
        ("now_and_then", 1, "The result varies"),
        ("remembers_x", 2, "keeps something between calls"),
        ("raises_on_zeros", 2, "ZeroDivisionError"),
        ("wrong_without_full_rank", 2, "any of them would be right"),
    ],
)
def test_a_fault_is_found_and_its_test_fails_until_it_is_fixed(tmp_path, name, most_entries, words):
    solver = Path(shutil.copy(FAULTY, tmp_path / 'it\'s "mine".py'))
    result = hunt_until(f"{solver}:{name}")
    (failure,) = result.failures
    assert failure.recurs and failure.X.size <= most_entries
    assert failure.exact.tolist() == oracle(failure.X, failure.y, failure.weights)[0].tolist()
    assert words in " ".join(repr(result).split()) and "\x1b" not in repr(result)

    (tmp_path / "tests").mkdir()
    result.write_tests(file := tmp_path / "tests" / "test_found.py")
    assert "import lsqbench" not in file.read_text() and "\x1b" not in file.read_text()
    assert outcomes(file) == {"failed"}
    solver.write_text(FIXED.format(name))
    assert outcomes(file) == {"passed"}


@pytest.mark.parametrize(("name", "status"), [("hangs", "timeout"), ("crashes", "crashed")])
def test_a_hang_or_a_crash_is_a_failure_whose_test_spares_pytest(tmp_path, name, status):
    solver = Path(shutil.copy(FAULTY, tmp_path))
    brief = brief_of(f"{solver}:{name}", None, "float64", 1, 0, 1 if name == "hangs" else None)
    with Bench(brief.timeout) as bench:
        prober = Prober(bench, brief.solver, brief.digits, brief.timeout, lambda: None)
        seen = prober.repeat(Probe(Problem(np.ones((1, 1)), np.ones(1))))
    failure = Failure(seen.probe, seen.ruling, recurs=True)
    assert failure.status == status
    HuntResult(brief, (failure,), prober.tally, False, 0, False, None).write_tests(file := tmp_path / "test_found.py")
    assert outcomes(file) == {"failed"}
    solver.write_text(f"def {name}(X, y): return y")
    assert outcomes(file) == {"passed"}


def test_a_library_s_weakness_gets_its_cause_a_remedy_and_a_test_without_lsqbench(tmp_path):
    def scaling(failures):
        return next((failure for failure in failures if failure.causes == ("column-scaling",)), None)

    result = hunt_until("numpy-lstsq", lambda _, failures: bool(scaling(failures)))
    failure = scaling(result.failures)
    assert failure.X.size <= 18 and len({one.kind for one in result.failures}) == len(result.failures)
    exact = oracle(failure.X, failure.y)[0]
    exec(failure.remedy.code, names := {"np": np, "X": failure.X, "y": failure.y})
    assert np.linalg.norm(names["coef"] - exact) < 10**-failure.ruling.worst.needed * np.linalg.norm(exact)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["failures"][0]["digits"] < 8

    result.write_tests(file := tmp_path / "test_found.py")
    assert "np.linalg.lstsq(" in file.read_text() and "lsqbench." not in file.read_text()
    assert outcomes(file) == {"failed"}
    with pytest.raises(InputError, match="never replaces"):
        result.write_tests(file)


@pytest.mark.parametrize(("solver", "dtype"), [("lsqbench", "float32"), (f"{FAULTY}:fair", "float64")])
def test_a_fair_solver_has_no_failure(solver, dtype):
    result = hunt_until(solver, lambda tally, _: tally.problems > 200, dtype=dtype)
    text = " ".join(repr(result).split())
    assert not result.failures and "no proof" in text and f"{result.tally.problems} {dtype} problems" in text
    assert ("with a warning" in text and "raised or gave NaN" in text) == solver.endswith("fair")


def test_one_seed_gives_one_sequence(tmp_path):
    def problems(seed, log):
        def solve(X, y):
            with log.open("a") as file:
                print(X.shape, X.sum(), file=file)
            raise ValueError

        run_hunt(brief_of(solve, None, "float64", 300, seed, None), lambda _, tally, __: tally.problems > 0)
        return log.read_text()

    assert problems(1, tmp_path / "a") == problems(1, tmp_path / "b") != ""


def test_ctrl_c_reports_what_was_found(tmp_path):
    arguments = ["hunt", f"{FAULTY}:interrupts", "--seconds", "300", "--json", "--out", tmp_path / "test_found.py"]
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, preexec_fn=default)
    record = json.loads(done.stdout)
    assert done.returncode == 1 and record["interrupted"] and record["failures"][0]["recurs"] is None
    assert "def test_1_" in (tmp_path / "test_found.py").read_text()


def test_with_no_failure_the_command_writes_nothing_and_exits_0(tmp_path):
    done = lsqbench("hunt", "exact", "--seconds", 0.1, "--out", tmp_path / "test_found.py")
    assert done.returncode == 0 and done.stdout.startswith("No failure of exact") and not any(tmp_path.iterdir())


def test_an_existing_file_is_refused_before_the_search():
    assert "never replaces" in refusal(lsqbench("hunt", "numpy-lstsq", "--seconds", 1e5, "--out", FAULTY))


@pytest.mark.parametrize(
    "options", [{"digits": 0}, {"digits": 8, "dtype": "float32"}, {"dtype": int}, {"seconds": -1}, {"seed": 0.5}]
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=f"^{next(iter(options))} must be"):
        hunt("exact", **options)


def said(result):
    return " ".join(repr(result).split())


def test_a_solver_that_always_warns_does_not_read_as_clean():
    def solve(X, y):
        warnings.warn("old interface", stacklevel=1)
        return np.ones(X.shape[1])

    text = said(hunt_until(solve, lambda tally, _: tally.problems > 50))
    assert "pass only because they come with a warning" in text and "UserWarning: old interface" in text
    assert "no proof" in text


@pytest.fixture
def module(tmp_path, monkeypatch):
    (tmp_path / "of_classes.py").write_text(
        "class Mine:\n    @staticmethod\n    def solve(X, y):\n        return 0 * X[0]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("of_classes")
    del sys.modules["of_classes"]


def test_a_test_file_loads_the_very_solver_that_was_hunted(tmp_path, module):
    result = hunt_until(module.Mine.solve)
    result.write_tests(file := tmp_path / "test_found.py")
    assert outcomes(file) == {"failed"}

    wrapper = functools.wraps(module.Mine.solve)(lambda X, y: y)
    brief = replace(result.brief, solver=replace(result.brief.solver, call=wrapper))
    with pytest.raises(InputError, match="cannot import this solver"):
        replace(result, brief=brief).write_tests(tmp_path / "test_wrapper.py")

    tally = replace(result.tally, unanswered={Status.CRASHED: 3}, first_unanswered={Status.CRASHED: (2, 5)})
    assert "crashed on 3 (the first was 2 x 5)" in said(replace(result, tally=tally))
