import numpy as np
import pandas as pd
import pytest

from lsqbench import cost, design_matrix, rss


@pytest.mark.parametrize("matrix", [list, np.array, pd.DataFrame])
@pytest.mark.parametrize("vector", [list, np.array, pd.Series, pd.DataFrame, lambda v: np.array(v)[:, None]])
def test_rss_and_cost(matrix, vector):
    arguments = matrix([[1, 1], [1, 2], [1, 5]]), vector([0, 2, 4]), vector([0, 1])
    assert (rss(*arguments), cost(*arguments)) == (2, 1 / 3)


@pytest.mark.parametrize("features", [[1, 2, 5], pd.Series([1, 2, 5]), pd.DataFrame({"x": [1, 2, 5]}, dtype="Int64")])
def test_design_matrix(features):
    assert design_matrix(features).tolist() == [[1, 1], [1, 2], [1, 5]]


def test_integers_do_not_wrap():
    assert rss([[2**40]], [0], [2**40]) == 2.0**160


def test_coefficients_of_the_wrong_length():
    with pytest.raises(ValueError, match="coef must be flat or one column of 2 values"):
        rss([[1, 2]], [1], [1])
