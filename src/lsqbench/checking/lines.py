"""Lines of Python that set `coef` from `X` and `y`. The line that is printed is the line that was run."""

from dataclasses import dataclass

IMPORTS = "import numpy as np, scipy.linalg, lsqbench"


@dataclass(frozen=True)
class Call:
    """A built-in solver as its users write it."""

    expression: str
    imports: str = ""
    cutoff_option: str = ""

    def on(self, X: str = "X", y: str = "y", options: str = "") -> str:
        return self.expression.format(X=X, y=y, options=options)


NORMAL_EQUATIONS = ("numpy-solve", "scipy-solve-pos")
CALLS = {
    "numpy-solve": Call("np.linalg.solve({X}.T @ {X}, {X}.T @ {y})"),
    "scipy-solve-pos": Call('scipy.linalg.solve({X}.T @ {X}, {X}.T @ {y}, assume_a="pos")'),
    "scipy-lstsq": Call("scipy.linalg.lstsq({X}, {y}{options})[0]", cutoff_option="cond"),
    "numpy-lstsq": Call("np.linalg.lstsq({X}, {y}{options})[0]", cutoff_option="rcond"),
    "lsqbench": Call("lsqbench.lstsq({X}, {y})"),
    "scipy-gelsy": Call('scipy.linalg.lstsq({X}, {y}{options}, lapack_driver="gelsy")[0]', cutoff_option="cond"),
    "scipy-gelss": Call('scipy.linalg.lstsq({X}, {y}{options}, lapack_driver="gelss")[0]', cutoff_option="cond"),
    "pinv": Call("scipy.linalg.pinv({X}{options}) @ {y}", cutoff_option="rtol"),
    "sklearn": Call(
        "LinearRegression(fit_intercept=False).fit({X}, {y}).coef_",
        imports="from sklearn.linear_model import LinearRegression; ",
    ),
}


def unchanged(call: Call) -> str:
    return f"{call.imports}coef = {call.on()}"


def scaled(call: Call) -> str:
    return f"{call.imports}s = abs(X).max(axis=0); A = X / s; coef = {call.on('A')} / s"


def centred(call: Call, ones: int) -> str:
    return (
        f"{call.imports}A = np.delete(X, {ones:d}, axis=1); m = A.mean(axis=0); A -= m; v = y - y.mean(); "
        f"w = {call.on('A', 'v')}; coef = np.insert(w, {ones:d}, y.mean() - m @ w)"
    )


def heavy_rows_first(call: Call) -> str:
    return f"{call.imports}i = np.argsort(-abs(X).max(axis=1)); A = X[i]; coef = {call.on('A', 'y[i]')}"


def with_cutoff(call: Call, exponent: int) -> str:
    return f"{call.imports}coef = {call.on(options=f', {call.cutoff_option}=1e{exponent:d}')}"


def in_float64(call: Call) -> str:
    return f"{call.imports}A = X.astype(float); coef = {call.on('A', 'y.astype(float)')}"
