import json
import multiprocessing
import os
import threading
import time
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest
from oracle import rational_standard_errors

import lsqbench
from lsqbench.analysis.checking import case
from lsqbench.solvers.table import DEFAULT_SOLVERS

X = np.array([[1.0, 0], [1, 1], [1, 2], [1, 3]])
Y = np.array([1.0, 3, 5, 8])
EXACT = np.array([0.8, 2.3])


def test_scores_have_a_row_for_each_solver(checked):
    result = checked("income_and_rate")
    assert tuple(result.scores.solver) == DEFAULT_SOLVERS
    assert list(result.exact.index) == ["intercept", "income", "rate"]
    assert (result.scores.digits_worst > 8).all()
    assert result.recommended == "numpy-lstsq"
    assert (result.scores.timed_calls >= 2).all()


def test_a_faster_solver_is_named_only_where_it_saves_noticeable_time(checked):
    def slow(X, y):
        time.sleep(0.1)
        return EXACT

    assert checked("income_and_rate").faster is None
    result = lsqbench.check(X, Y, [slow, "numpy-solve"])
    assert (result.recommended, result.faster.solver) == ("slow", "numpy-solve")


def test_errors_are_set_beside_standard_errors():
    noise = np.array([1.0, -1, -1, 1.2])
    result = lsqbench.check(X, noise)
    assert list(result.standard_errors) == pytest.approx(rational_standard_errors(X, noise), rel=1e-15)
    assert "Every coefficient is within its standard error of 0" in result.to_dict()["verdict"]
    assert "supports" not in repr(result)
    # The mean of y has the standard error √(0.15 / 4).
    off = lsqbench.check(X, Y, lambda X, y: [0.8 + 3 * (0.15 / 4) ** 0.5, 2.3]).to_dict()
    assert "matters statistically: it is 3 standard errors" in off["verdict"]


def test_known_errors_get_their_digits():
    solvers = [lambda X, y: [0.8 * (1 + 1e-5), 2.3], lambda X, y: [0.8, 2.3]]
    result = lsqbench.check(X.tolist(), Y[:, None].tolist(), solvers)
    assert list(result.exact) == list(EXACT)
    assert list(result.scores.solver) == ["<lambda> #1", "<lambda> #2"]
    first = result.scores.iloc[0]
    assert first.digits_worst == pytest.approx(5)
    assert first.digits == pytest.approx(-np.log10(8e-6 / np.linalg.norm(EXACT)))
    assert first.prediction_digits == pytest.approx(-np.log10(2 * 8e-6 / np.linalg.norm(Y)))
    assert result.recommended == "<lambda> #2"


def test_shuffles_show_a_solver_that_depends_on_row_order():
    result = lsqbench.check(X, Y, lambda X, y: [0.8, 2.3] if list(y) == sorted(y) else [0.8, 2.3023])
    assert result.scores.shuffled_min[0] == pytest.approx(3)
    assert "depends on the row order" in result.to_dict()["verdict"]


def test_misbehaving_solvers_spoil_nothing(capfd):
    def prints(X, y):
        os.write(1, b"noise")
        return np.linalg.lstsq(X, y, rcond=None)[0]

    def overwrites(X, y):
        X[:], y[:] = 0, 0
        return "rubbish"

    matrix, target = X.copy(), Y.copy()
    solvers = [overwrites, lambda X, y: time.sleep(99), lambda X, y: os._exit(1), prints, "numpy-lstsq"]
    scores = lsqbench.check(matrix, target, solvers, timeout=2).scores
    assert list(scores.status) == ["failed", "timeout", "crashed", "ok", "ok"]
    assert list(scores.seconds.isna()) == [True, True, True, False, False]
    assert (scores.digits_worst[3:] > 13).all()
    assert np.array_equal(matrix, X) and np.array_equal(target, Y)
    assert capfd.readouterr().out == ""


def module_level_solver(X, y):
    return EXACT


def test_a_function_from_a_module_that_the_sandbox_cannot_import():
    assert lsqbench.check(X, Y, [module_level_solver]).recommended == "module_level_solver"


def test_a_large_problem_is_shuffled_and_timed_once(monkeypatch, problem):
    monkeypatch.setattr(case, "SMALL_WORK", 0)
    monkeypatch.setattr(case, "LARGE_WORK", 0)
    result = lsqbench.check(*problem("large_residual"))
    assert result.causes == ["collinear", "large-residual"]
    assert (result.shuffles, set(result.scores.timed_calls)) == (1, {1})
    assert "Nothing that is known" not in repr(result)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("matrix", "target", "exact", "causes"),
    [
        (0 * X, Y, [0, 0], ["rank-deficient"]),
        (X, 0 * Y, [0, 0], []),
        ([[2]], [3], [1.5], []),
        ([[1], [1]], [1, -1], [0], ["ill-posed"]),
        (X * [2.0**600, 2.0**-300], Y, EXACT / [2.0**600, 2.0**-300], ["column-scaling"]),
    ],
)
def test_degenerate_problems(matrix, target, exact, causes):
    result = lsqbench.check(matrix, target)
    assert (list(result.exact), result.causes) == (list(exact), causes)
    json.dumps(result.to_dict(), allow_nan=False)
    assert "nan" not in repr(result).split()


def test_hostile_and_repeated_names_stay_plain_text():
    names = ["<script>alert(1)</script>", "\x1b[31m[bold]=1+1", "same", "same"]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 4)), columns=names)
    frame.iloc[:, 1] = frame.iloc[:, 0]
    result = lsqbench.check(frame, pd.Series(range(9)))
    assert list(result.exact.index) == [*names[:2], "same #3", "same #4"]
    html = result._repr_html_()
    assert "<table" in html and "&lt;script&gt;alert(1)" in html and "<script" not in html
    assert "\x1b" not in html + repr(result)
    assert r"\x1b[31m[bold]=1+1" in repr(result)


LOCK = threading.Lock()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": Y[:3]}, "4 values"),
        ({"y": [1, np.nan, 2, 3]}, "y holds nan at row 1"),
        ({"X": np.ones((4, 3001))}, "past the limit"),
        ({"solvers": []}, "no solver to check"),
        ({"solvers": ["numpy-lstqs"]}, "did you mean 'numpy-lstsq'"),
        ({"solvers": [lambda X, y: LOCK]}, "cannot be sent"),
        ({"digits": 17}, "at most 16"),
        ({"digits": np.nan}, "digits must be"),
        ({"timeout": 0}, "timeout must be"),
        ({"dtype": "int8"}, "float64 or float32"),
        ({"X": X * [1, 1e39], "dtype": "float32"}, "'x1' are past 3.4e38"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(lsqbench.InputError, match=message):
        lsqbench.check(**{"X": X, "y": Y} | arguments)


def test_solvers_with_labels():
    result = lsqbench.check(X, Y, {"mine": module_level_solver, "usual": "numpy-lstsq"})
    assert list(result.scores.solver) == ["mine", "usual"] and result.scores.digits.min() > 14


def sandboxes():
    return {child.pid for child in psutil.Process().children() if "sandbox.serve" in " ".join(child.cmdline())}


def test_a_second_check_starts_no_process_and_has_its_own_answer():
    lsqbench.check(X, Y)
    before = sandboxes()
    assert lsqbench.check(X, 2 * Y).exact.tolist() == (2 * EXACT).tolist()
    assert len(before) >= 2 and sandboxes() <= before


def test_a_check_does_not_need_the_processes_of_the_last():
    lsqbench.check(X, Y)
    for pid in sandboxes():
        psutil.Process(pid).kill()
    assert (lsqbench.check(X, Y).scores.digits_worst > 12).all()


def test_what_a_users_solver_does_to_its_process_ends_with_its_check():
    def spoils(X, y):
        np.linalg.lstsq = None
        return EXACT

    lsqbench.check(X, Y, [spoils])
    assert (lsqbench.check(X, Y).scores.digits_worst > 12).all()


def test_a_forked_process_leaves_its_parents_processes_alone():
    lsqbench.check(X, Y)
    before = sandboxes()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map(partial(lsqbench.check, X), [Y, 2 * Y])
    assert [result.exact.tolist() for result in results] == [EXACT.tolist(), (2 * EXACT).tolist()]
    assert lsqbench.check(X, Y).exact.tolist() == EXACT.tolist() and sandboxes() <= before


def test_a_check_runs_in_the_working_folder_of_its_own_call(tmp_path, monkeypatch):
    lsqbench.check(X, Y)
    monkeypatch.chdir(tmp_path)
    np.save("answer.npy", EXACT)
    assert lsqbench.check(X, Y, [lambda X, y: np.load("answer.npy")]).recommended


def test_resting_processes_let_go_of_the_problem():
    for _ in range(3):
        lsqbench.check(X, Y, ["numpy-solve"])
    held = {part.path for pid in sandboxes() for part in psutil.Process(pid).memory_maps() if "X.npy" in part.path}
    assert len(held) <= 1  # the last one may not have been freed yet


def test_a_tuple_for_an_answer_is_named():
    result = lsqbench.check(X, Y, [lambda X, y: np.linalg.lstsq(X, y, rcond=None)])
    assert "a tuple of 4; return only the coefficients" in result.scores.message[0]
