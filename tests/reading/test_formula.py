import pytest

from lsqbench.errors import InputError

TABLE = "Body Mass,n.x,g,y\n1,4000000000,u,1\n2,5000000000,v,2\n3,,v,4\n4,3,None,8\n"


def test_powers_and_products_are_of_floats(read):
    data = read(TABLE, formula="Y ~ I(n.x**2) + `body mass`:n.x")
    assert data.names == ("intercept", "I(n.x ** 2)", "Body Mass:n.x")
    assert data.X.tolist() == [[1, 16e18, 4e9], [1, 25e18, 1e10], [1, 9, 12]]
    assert data.row_numbers.tolist() == [1, 2, 4]


def test_categories_and_only_the_columns_used_cost_rows(read):
    data = read(TABLE, formula="np.log2(y) ~ g", intercept=False)
    assert data.names == ("g[None]", "g[u]", "g[v]")
    assert data.X.tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1], [1, 0, 0]]
    assert (data.target, data.y.tolist()) == ("np.log2(y)", [0, 1, 2, 3])


def test_dot_stands_for_the_other_numeric_columns(read):
    assert read(TABLE, formula="y ~ .", drop=["n.x"]).names == ("intercept", "Body Mass")


def test_a_column_may_share_a_name_with_a_function(read):
    data = read("C,scale,y\n1,5,2\n2,6,3\n", formula="y ~ C(C) + scale")
    assert data.X.tolist() == [[1, 0, 5], [1, 1, 6]]


def test_mixed_codes_can_be_categories(read):
    assert read("g,y\n1,2\n2,3\n2b,4\n", formula="y ~ C(g)").X.tolist() == [[1, 0, 0], [1, 1, 0], [1, 0, 1]]


def test_poly(read):
    data = read(TABLE, formula="y ~ poly(`Body Mass`, 2, raw=True) - 1")
    assert data.X.tolist() == [[1, 1], [2, 4], [3, 9], [4, 16]]


def test_text_from_the_file_is_never_evaluated(read, capsys):
    text = "print(1),`+print(2)+`,g,y\n1,2,A,3\n4,5,{print(3)},6\n7,8,_x,9\n"
    data = read(text, formula="y ~ . + g + I(`print(1)` * 2)")
    assert data.names[1:5] == ("print(1)", "`+print(2)+`", "g[T._x]", "g[T.{print(3)}]")
    assert not capsys.readouterr().out


@pytest.mark.parametrize("terms", ["g", "C(x)", "C(x % 50):C(x % 49)"])
def test_thousands_of_categories_are_refused(read, terms):
    text = "g,x,y\n" + "".join(f"g{i},{i},1\n" for i in range(50_000))
    with pytest.raises(InputError, match="past the limit"):
        read(text, formula=f"y ~ {terms}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula": "n.x"}, "left of a ~"),
        ({"formula": "y ~ nx"}, "did you mean 'n.x'"),
        ({"formula": "y ~ (g"}, "does not work"),
        ({"formula": "y ~ n.x + n.x^2"}, r"I\(n.x\*\*2\)"),
        ({"formula": "y ~ n.x*n.x"}, r"I\(n.x\*\*2\)"),
        ({"formula": "y ~ log(n.x)**3"}, r"I\(log\(n.x\)\*\*3\)"),
        ({"formula": "y ~ n.x**2"}, r"is written I\(n.x\*\*2\)"),
        ({"formula": "y ~ (n.x)**2"}, r"is written I\(n.x\*\*2\)"),
        ({"formula": "y ~ I(n.x^2)"}, r"with \*\*, not \^"),
        ({"formula": "y ~ np.log(n.x - 3)"}, "-inf on line 5"),
        ({"formula": "g ~ y"}, "one numeric column"),
        ({"formula": "y ~ 0"}, "no terms"),
        ({"formula": "y ~ g", "drop": ["n.x"]}, "--drop applies"),
        ({"formula": "y ~ g", "target": "y"}, "not both"),
    ],
)
def test_bad_formulas_get_a_message(read, options, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, **options)


def test_a_category_that_formulaic_would_hide_is_refused(read):
    with pytest.raises(InputError, match="'__x'"):
        read("g,y\nA,1\n__x,2\n", formula="y ~ g")
