import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from oracle import fractions, oracle

from lsqbench import exact_solution, make_problem
from lsqbench.exact import gram, solution
from lsqbench.exact.solution import solve_exactly


def hard_cases():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((30, 6)), rng.standard_normal(30)
    whole = rng.integers(-9, 10, (30, 6)).astype(float)
    tiny = X.copy()
    tiny[3, 2], tiny[7, 0] = 1e-300, 5e-324
    yield "gaussian", X, y
    yield "cond past 1e16", scipy.linalg.hilbert(20)[:, :15], y[:20]
    yield "cond past 1e100", np.vstack([np.ones(4), 1e-100 * np.eye(4)]), y[:5]
    yield "exact zeros", whole, whole @ [1, 0, -2, 0, 0, 3]
    yield "zeros beside a third", 3 * whole, whole @ [1, 0, -2, 0, 0, 5]
    yield "tie", np.ones((2, 1)), np.array([1, 1 + 2.0**-52])
    yield "repeated column", X[:, [0, 1, 2, 0]], y
    yield "deficient in other units", np.column_stack([whole, 2.0**40 * (whole[:, 0] + whole[:, 1])]), y
    yield "zero column", X * [1, 0, 1, 1, 1, 1], y
    yield "zero matrix", 0 * X, y
    yield "wide", X.T, y[:6]
    yield "wide, deficient and inconsistent", X.T[[0, 1, 2, 0]], y[:4]
    yield "y is zero", X, 0 * y
    yield "columns near 1e±150", X * [1e150, 1e-150, 1, 1e150, 1e-150, 1], y
    yield "columns near the ends of the range", X * [1e300, 1e-300, 1, 1, 1, 1], y
    yield "the largest float", np.array([[np.finfo(float).max, 1], [1, 2], [3, 1]]), y[:3]
    yield "subnormal answer", X * 1e160, y * 1e-160
    yield "tiny entries", tiny, y
    yield "rows of every size", X * np.geomspace(1e-60, 1e60, 30)[:, None], y
    yield "float32", X.astype(np.float32), y.astype(np.float32)


@pytest.fixture(params=["rational", "verified"])
def route(request, monkeypatch):
    monkeypatch.setattr(solution, "RATIONAL_COLUMNS", 10**6 if request.param == "rational" else 0)
    monkeypatch.setattr(gram, "KARATSUBA_COLUMNS", 10**6 if request.param == "rational" else 0)


@pytest.mark.parametrize(("X", "y"), [pytest.param(X, y, id=name) for name, X, y in hard_cases()])
def test_equals_the_oracle_bit_for_bit(route, X, y):
    expected, rank = oracle(X, y)
    fit = solve_exactly(X, y)
    assert (fit.coef.tobytes(), fit.rank) == (expected.tobytes(), rank)


entries = st.one_of(st.integers(-3, 3).map(float), st.floats(-1e3, 1e3).filter(lambda v: abs(v) > 1e-30))


@given(arrays(float, st.tuples(st.integers(1, 8), st.integers(2, 6)), elements=entries))
def test_any_small_problem_equals_the_oracle(data):
    X, y = data[:, :-1], data[:, -1]
    expected = oracle(X, y)[0].tolist()
    assert exact_solution(X, y).tolist() == expected
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solution, "RATIONAL_COLUMNS", 0)
        assert exact_solution(X, y).tolist() == expected


@pytest.mark.parametrize("cond", [1, 1e6, 1e8, 1e15])
@pytest.mark.parametrize("residual", [0, 1])
def test_many_blocks_equal_whole_matrix_integer_arithmetic(cond, residual, monkeypatch):
    problem = make_problem(5000, 40, cond, residual=residual)
    expected = solution._IntegerFit(problem.X, problem.y).coef
    monkeypatch.delattr(solution, "minimum_norm_solve")  # the proof must succeed without it
    assert exact_solution(problem.X, problem.y).tobytes() == expected.tobytes()


@pytest.mark.parametrize("karatsuba_columns", [0, 100])
def test_digits_at_their_largest_do_not_overflow_a_block(karatsuba_columns, monkeypatch):
    monkeypatch.setattr(gram, "KARATSUBA_COLUMNS", karatsuba_columns)
    # Every slice of this value is at or next to the largest digit, and all the products have one sign.
    value = 1 - 2.0**-22 - 2.0**-44 + 2.0**-53
    X = np.column_stack([np.full(9001, value), np.resize([value, -value, value], 9001)])
    y = np.resize([value, 0.3], 9001)
    assert exact_solution(X, y).tobytes() == solution._IntegerFit(X, y).coef.tobytes()


def test_more_rows_than_an_int64_sum_holds():
    value, rows = 1 - 2.0**-30, 2_200_000
    fit = solve_exactly(np.full((rows, 1), value), np.full(rows, value / 2))
    assert fit.coef.tolist() == [0.5]
    assert fit.image_norm(np.ones(1)) == pytest.approx(value * rows**0.5, rel=1e-15)


@pytest.mark.parametrize("shape", [(12, 4), (3, 5)])
def test_misfit_is_free_of_cancellation(shape):
    problem = make_problem(*shape, 1e10)
    fit = solve_exactly(problem.X, problem.y)
    residual = fractions(problem.y) - fractions(problem.X) @ fractions(fit.coef)
    norm = float(residual @ residual) ** 0.5
    found_norm, gradient = fit.misfit(fit.coef)
    assert found_norm == pytest.approx(norm, rel=1e-14, abs=0)
    np.testing.assert_allclose(gradient, (residual @ fractions(problem.X)).astype(float) / norm, rtol=1e-14)


def test_takes_frames_and_leaves_them_unchanged():
    X, y = pd.DataFrame({"one": [1, 1, 1], "x": [1, 2, 3]}), pd.DataFrame({"y": [3.0, 5.0, 7.0]})
    assert exact_solution(X, y).tolist() == [1, 2]
    assert y["y"].tolist() == [3, 5, 7]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [3, np.nan]], [1, 2], "X holds nan at row 1, column 1"),
        ([[1], [2]], [np.inf, 2], "y holds inf at row 0"),
        ([[1e-300]], [1e300], "past the range"),
        ([[1], [2]], [1, 2, 3], "y must be flat or one column of 2 values"),
        ([[1j]], [1], "real numbers"),
        ([[1, 2], [3]], [1, 2], "rectangular"),
        ([], [], "at least one entry"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(ValueError, match=message):
        exact_solution(X, y)
