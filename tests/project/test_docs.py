import doctest
import re
import shlex
import shutil
import subprocess

import pytest
from support import COMMAND, MEASURE_ONLY, ROOT, lsqbench

from lsqbench import load_run
from lsqbench.problems.cell import AXES
from lsqbench.runs.format import ACCURACY_COLUMNS, TIMING_COLUMNS
from lsqbench.study.files import KEYS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def anchors(path):
    titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
        target = path.parent / file if file else path
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


@pytest.mark.parametrize("name", ["reference.md", "report.md"])
def test_the_python_examples(monkeypatch, name):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile(str(ROOT / "docs" / name), module_relative=False)
    assert outcome.attempted and not outcome.failed


def test_the_reports_tables_are_documented():
    run = load_run(ROOT / "reports" / "example")
    assert {
        name for name in {*run.scoreboard, *run.summary} - set(AXES) if f"`{name}`" not in page("report.md")
    } == set()


def follow(name, tmp_path, command=COMMAND):
    """Run a walk-through's commands in a copy of the examples. Gives each exit code, and all that they print.

    test_asv.py has asv's own commands, which build an environment.
    """
    shutil.copytree(ROOT / "examples", tmp_path / "clone" / "examples")
    lines = "".join(re.findall(r"```sh\n(.*?)```", page(name), re.DOTALL)).splitlines()
    script = [
        f'lsqbench() {{ {shlex.join(command)} "$@"; }}',
        'git() { command git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false "$@"; }',
        *(f'{line}; echo "exit $?"' for line in lines if not line.startswith("asv")),
    ]
    done = subprocess.run(["bash", "-c", "\n".join(script)], cwd=tmp_path / "clone", capture_output=True, text=True)
    codes = [int(code) for code in re.findall(r"^exit (\d+)$", done.stdout, re.MULTILINE)]
    assert max(codes) <= 1, done.stderr
    return codes, done.stdout


def gist(text):
    """Without what differs between machines: numbers, spacing, and which of two like solvers is the faster."""
    return " ".join(re.sub(r"<?\d[\d.e+-]*|numpy|scipy|-pos", "", text).split())


def missing(name, printed):
    shown = "".join(re.findall(r"```text\n(.*?)```", page(name), re.DOTALL)).splitlines()
    return [line for line in shown if line != "..." and gist(line) not in gist(printed)]


def test_choosing_a_solver(tmp_path):
    codes, printed = follow("choosing.md", tmp_path)
    assert (codes, missing("choosing.md", printed)) == ([0], [])
    assert (ROOT / "examples" / "choose.toml").read_text() in page("choosing.md")
    rows = load_run(tmp_path / "clone" / "reports" / "choose").summary.set_index(["solver", "cond"])
    assert rows["silently_wrong"]["numpy-solve", 1e9] and not rows["silently_wrong"]["scipy-solve-pos"].any()
    assert not rows["warned"]["scipy-solve-pos", 1e7] and rows["digits_min"]["scipy-solve-pos", 1e7] < 3.5


def test_checking_a_fit(tmp_path):
    codes, printed = follow("checking.md", tmp_path)
    assert (codes, missing("checking.md", printed)) == ([1, 0], [])


def test_gating_a_library(tmp_path):
    codes, printed = follow("gating.md", tmp_path, MEASURE_ONLY)
    assert codes == [0] * 8 + [1, 0, 0]
    # A busy machine may add a change in time.
    assert re.search(r"Regression: mysolver:solve in .*digits \(\d cells?\)", printed)
    assert all(line.startswith("Regression") for line in missing("gating.md", printed))
    assert (tmp_path / "mysolver" / "asv.conf.json").exists()


def test_every_key_and_column_is_documented():
    names = {*KEYS, *ACCURACY_COLUMNS, *TIMING_COLUMNS}
    assert {name for name in names if f"`{name}`" not in page("studies.md") + page("reference.md")} == set()


@pytest.mark.parametrize("name", ["gradient_descent.py", "stability.toml", "files.toml"])
def test_listings_are_the_example_files(name):
    assert (ROOT / "examples" / name).read_text() in page("studies.md")


def test_gradient_descent_is_scored_and_timed(tmp_path):
    assert lsqbench("run", "--study", "examples/gradient_descent.toml", "--out", tmp_path, cwd=ROOT).returncode == 0
    run = load_run(tmp_path)
    rows = run.accuracy[run.accuracy["solver"] == "gradient_descent.py:solve"]
    assert rows.loc[rows["cond"] <= 3, "digits"].min() > 6
    assert set(rows.loc[rows["cond"] == 1e4, "status"]) == {"warned"}
    assert run.timing["seconds"].notna().all()


def test_the_stability_study_gives_both_maps(tmp_path):
    assert lsqbench("run", "--study", "examples/stability.toml", "--out", tmp_path, cwd=ROOT).returncode == 0
    assert {"map-digits.png", "map-backward.png"} <= {path.name for path in (tmp_path / "figures").iterdir()}
    worst = load_run(tmp_path).accuracy.groupby("solver")["backward_error"].max()
    assert worst["householder-qr"] < 1e-14 < worst["sketching.py:iterative_sketching"]
