"""Every command and public function, on a small and a large input, beside what a user would do without it."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w

import lsqbench
from tools.ratios import peers
from tools.ratios.clock import race

SHAPES = {"small": (150, 6), "large": (400_000, 24)}
STUDIES = {
    "small": {"shapes": [[150, 6]], "cond": [10, 1e5], "residual": [0], "seeds": 3},
    "large": {
        "shapes": [[rows, 6] for rows in (50, 200, 800, 3200)],
        "cond": np.geomspace(1, 1e13, 14).tolist(),
        "residual": [0, 1e-8, 1e-4, 1],
        "column_scale": [1, 1e6],
        "seeds": 9,
    },
}
HUNT_SECONDS = {"small": 1, "large": 20}
CHECK_SCRIPT = """
import sys, pandas
from tools.ratios.peers import check
table = pandas.read_csv(sys.argv[1], float_precision="round_trip")
check(table.drop(columns="y").assign(intercept=1.0).to_numpy(), table["y"].to_numpy())
"""

# Its name, our call, and the peer's if there is one
Race = tuple[str, Callable[[], object], *tuple[Callable[[], object], ...]]


def functions() -> None:
    for size, (rows, cols) in SHAPES.items():
        _show(size, _on_arrays(rows, cols))


def commands() -> None:
    for size in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            _show(size, _in_folder(size, Path(folder)))


def _show(size: str, races: Iterator[Race]) -> None:
    for name, *calls in races:
        ours, *theirs = race(*calls, least=1, seconds=2)
        print(f"  {name:<22} {size:<6} {ours:9.3g} s", *(f"{peer / ours:6.2f}x" for peer in theirs), flush=True)


def _table(rows: int, cols: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    X = (rng.normal(size=(rows, cols - 1)) * rng.uniform(1, 100, cols - 1)).round(3)
    return pd.DataFrame(X).add_prefix("x").assign(y=(X @ rng.normal(size=cols - 1) + rng.normal(size=rows)).round(4))


def _on_arrays(rows: int, cols: int) -> Iterator[Race]:
    table = _table(rows, cols)
    features, y = table.drop(columns="y").to_numpy().copy(), table["y"].to_numpy()
    X = lsqbench.design_matrix(features)
    coef = lsqbench.lstsq(X, y)
    yield "design_matrix", partial(lsqbench.design_matrix, features), lambda: np.column_stack([np.ones(rows), features])
    yield "rss", partial(lsqbench.rss, X, y, coef), lambda: np.sum((y - X @ coef) ** 2)
    yield "cost", partial(lsqbench.cost, X, y, coef), lambda: np.mean((y - X @ coef) ** 2) / 2
    yield "make_problem", *(partial(f, rows, cols, 1e5) for f in (lsqbench.make_problem, peers.householder_problem))
    yield "lstsq", partial(lsqbench.lstsq, X, y), partial(np.linalg.lstsq, X, y)
    flint, script = partial(peers.flint_solution, X, y), partial(peers.check, X, y)
    yield "exact_solution", partial(lsqbench.exact_solution, X, y), flint
    yield "score", partial(lsqbench.score, X, y, coef), flint
    yield "check", partial(lsqbench.check, X, y), script
    yield "check_table", partial(lsqbench.check_table, table, "y"), script


def _in_folder(size: str, folder: Path) -> Iterator[Race]:
    def python(*arguments: str, where: Path = folder) -> None:
        done = subprocess.run([sys.executable, *arguments], cwd=where, capture_output=True, text=True)
        assert done.returncode < 2 and "Traceback" not in done.stderr, done.stderr

    def command(line: str) -> Callable[[], None]:
        return lambda: python("-m", "lsqbench", *line.format(new=tempfile.mkdtemp(dir=folder)).split())

    def gate() -> None:
        repository = Path(tempfile.mkdtemp(dir=folder))
        subprocess.run(["git", "init", "--quiet"], cwd=repository, check=True)
        (repository / "pyproject.toml").write_text('[project]\nname = "mine"\n')
        python("-m", "lsqbench", "gate", "mine:solve", where=repository)

    if size == "small":
        yield "lsqbench --help", command("--help")
        yield "lsqbench solvers", command("solvers")
        yield "lsqbench gate", gate
    _table(*SHAPES[size]).to_csv(folder / "table.csv", index=False)
    script = partial(python, "-c", CHECK_SCRIPT, str(folder / "table.csv"), where=Path(__file__).parents[2])
    yield "lsqbench check", command("check table.csv --target y"), script
    yield "lsqbench hunt", command(f"hunt scipy-lstsq --seconds {HUNT_SECONDS[size]}")
    yield "hunt", partial(lsqbench.hunt, "scipy-lstsq", seconds=HUNT_SECONDS[size])
    (folder / "study.toml").write_text(tomli_w.dumps(STUDIES[size]))
    yield "lsqbench run", command("run --study study.toml --out {new}")
    yield "lsqbench versus", command("versus current current --study study.toml --out {new}")
    new = next(folder.glob("*/new"))
    yield "lsqbench report", command(f"report {new}")
    yield "lsqbench compare", command(f"compare {new.with_name('base')} {new}")
    load = partial(lsqbench.load_run, new)
    yield "load_run", load
    yield "run.problem", partial(load().problem, 7)
    yield "run.scoreboard", lambda: load().scoreboard
    yield "run.summary", lambda: load().summary
    yield "run.figure", partial(load().figure, "digits-cond")
