import json
import subprocess
import sys

import pytest
from support import ROOT

from lsqbench.cli import main

TABLE = "<i>a</i>,[red]=b,y\n0,1,3\n1,,9\n1,0,2\n2,5,13\n3,1,6\n"  # y = 1 + a + 2b, and a row with a gap


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(TABLE)
    return path


def check(file, *options):
    return main(["check", str(file), "--target", "y", *map(str, options)])


def test_json_is_strict_when_a_solver_prints(file, tmp_path):
    solver = tmp_path / "noisy.py"
    solver.write_text("print('loading')\ndef solve(X, y):\n    print('solving')\n    return X[0] * float('nan')\n")
    options = ["--target", "y", "--json", "--solver", "noisy.py:solve", "--out", "out"]
    done = subprocess.run(
        [sys.executable, "-m", "lsqbench", "check", file, *options], capture_output=True, cwd=tmp_path, check=True
    )
    result = json.loads(done.stdout, parse_constant=pytest.fail)
    assert list(result["exact"].items()) == [("intercept", 1), ("<i>a</i>", 1), ("[red]=b", 2)]
    assert (result["rows"], result["rank"], result["causes"]) == (4, 3, [])
    assert "Left out 1 row" in result["notes"][0]
    *usual, noisy = result["solvers"].values()
    assert len(usual) == 5
    assert (noisy["status"], noisy["digits"], noisy["seconds"]) == ("failed", None, None)
    page = (tmp_path / "out" / "check.html").read_text()
    assert "&lt;i&gt;a&lt;/i&gt;" in page and "<i>" not in page


def test_the_terminal_gets_the_verdict_first_in_80_columns(file, capsys):
    assert check(file, "--dtype", "float32") == 0
    output = capsys.readouterr().out
    assert output.startswith("numpy-lstsq is fine")
    assert len(output.splitlines()) <= 12
    assert max(map(len, output.splitlines())) <= 80


def test_exit_1_when_no_solver_reaches_the_target(file, capsys):
    file.write_text("t,y\n" + "".join(f"{1.75e12 + 1000 * k},{k % 7}\n" for k in range(50)))
    assert check(file, "--solver", "numpy-lstsq") == 1
    assert capsys.readouterr().out.startswith("numpy-lstsq has no correct digit")


def test_exit_1_when_ill_posed(file, capsys):
    file.write_text("c,k,y\n" + "".join(f"{k / 7},{k / 7 + 273.15},{k % 5}\n" for k in range(50)))
    assert check(file) == 1
    assert capsys.readouterr().out.startswith("This problem is ill-posed")


def test_out_replaces_only_its_own_page(file, tmp_path, capsys):
    assert check(file, "--out", tmp_path) == check(file, "--out", tmp_path) == 0
    (tmp_path / "check.html").write_text("mine")
    assert check(file, "--out", tmp_path) == check(file, "--out", file) == 2
    assert (tmp_path / "check.html").read_text() == "mine"
    assert file.read_text().startswith("<i>a</i>")
    assert capsys.readouterr().err.count("lsqbench: ") == 2


def test_the_command_leaves_the_numerics_to_its_children():
    """Importing scipy.linalg a third time is a fifth of a small check's time."""
    script = "import sys; from lsqbench.cli import main; main(sys.argv[1:]); sys.exit('scipy.linalg' in sys.modules)"
    arguments = ["check", str(ROOT / "examples" / "sales.csv"), "--target", "sales"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert done.returncode == 0 and "is fine here" in done.stdout
