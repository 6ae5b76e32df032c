import json
import os
import re
import subprocess
import sys

import pytest
from support import ROOT, lsqbench, refusal, write_study

REORDERED = """
def _upside_down(solver):
    return lambda X, y, weights=None, **options: solver(X[::-1].copy(), y[::-1].copy(), **options)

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

    study = folder / "benchmarks" / "study.toml"
    study.write_text(re.sub(r"(?m)^shapes.*", "shapes = [[2000, 20]]", study.read_text()))
    assert asv("machine", "--yes").returncode == 0
    done, named = continuous(REORDERED)
    assert (done.returncode, named) == (0, set()), done.stdout + done.stderr
    done, named = continuous(BROKEN)
    assert (done.returncode, named) == (1, {"numpy-solve", "scipy-lstsq"}), done.stdout + done.stderr

    assert asv("publish").returncode == 0
    benchmarks = json.loads((folder / ".asv" / "html" / "index.json").read_text())["benchmarks"]
    assert {"solvers.Speed.time_solve", "solvers.Accuracy.track_digits_lost"} <= set(benchmarks)


# A hand-written configuration, with which pip takes the second commit's wheel for the one that is installed.
BY_HAND = {
    "build_command": ["python -m pip wheel --no-deps -w {build_cache_dir} {build_dir}"],
    "install_command": ["in-dir={env_dir} python -m pip install {wheel_file}"],
    "uninstall_command": None,
}
SOUND = "import numpy as np\nimport zlib\nsolve = lambda X, y: np.linalg.lstsq(X, y)[0]"


@pytest.fixture
def repository(tmp_path):
    """A user's, whose distribution is not named like its module; and a function that commits its solver."""
    folder = tmp_path / "own"
    folder.mkdir()
    (folder / "pyproject.toml").write_text(
        '[project]\nname = "other-name"\nversion = "1"\n[tool.setuptools]\npy-modules = ["mysolver"]'
    )

    def commit(code):
        (folder / "mysolver.py").write_text(code)
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        for arguments in (["init"], ["add", "--all"], ["commit", "--allow-empty", "--message=change"]):
            subprocess.run([*git, *arguments], cwd=folder, check=True, capture_output=True)

    commit(SOUND)
    return folder, commit


@pytest.mark.slow
def test_the_gate_in_ones_own_repository(repository, checkout, tmp_path):
    folder, commit = repository
    assert lsqbench("gate", "mysolver:solve", "--from", checkout[0], cwd=folder).returncode == 0
    config, study = folder / "asv.conf.json", folder / "benchmarks" / "study.toml"

    def asv(*arguments):
        variables = os.environ | {"HOME": str(tmp_path), "PIP_NO_COMPILE": "0"}
        done = subprocess.run(
            [sys.executable, "-m", "asv", *arguments], cwd=folder, env=variables, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    asv("machine", "--yes")
    commit(f"{SOUND} * bool(zlib.crc32(y) % 10)")
    for changes in ({}, BY_HAND):
        config.write_text(json.dumps(json.loads(config.read_text()) | changes))
        code, said = asv("continuous", "--bench", "Accuracy", "HEAD~1", "HEAD")
        assert code == 1 and re.search(r"(?m)^\| \+ .*'mysolver:solve', 'digits', 'worst seed of 2000x20", said), said

    code, said = asv("run", "--quick", "--bench", "Speed", "HEAD^!")
    assert code == 0 and "mysolver:solve" in said and not re.search("n/a|failed", said), said

    study.write_text(study.read_text().replace(":solve", ":slove"))
    code, said = asv("continuous", "HEAD~1", "HEAD")
    assert code != 0 and "The solver mysolver:slove cannot be loaded (AttributeError" in said, said


def test_the_gates_files_replace_nothing(repository):
    folder, _ = repository
    (folder / ".gitignore").write_text("build")
    assert "module:function" in refusal(lsqbench("gate", "mysolver.py:solve", cwd=folder))
    assert "git repository" in refusal(lsqbench("gate", "mysolver:solve", cwd=folder.parent))
    (folder / "benchmarks").mkdir()
    (folder / "benchmarks" / "__init__.py").write_text("mine")
    assert "already exists" in refusal(lsqbench("gate", "mysolver:solve", cwd=folder))
    assert not (folder / "asv.conf.json").exists()
    (folder / "benchmarks" / "__init__.py").unlink()
    assert lsqbench("gate", "mysolver:solve", "--from", "git+https://example.invalid/l@1", cwd=folder).returncode == 0
    assert "git+https://example.invalid/l@1" in json.loads((folder / "asv.conf.json").read_text())["build_command"][1]
    assert (folder / ".gitignore").read_text() == "build\n.asv/\n"


def test_importing_the_suite_runs_no_solver_before_asv_forks(tmp_path):
    (tmp_path / "pooled.py").write_text(
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\npool.submit(int).result()\n"
        "solve = lambda X, y: pool.submit(lambda: X[0]).result()"
    )
    study = write_study(tmp_path, solvers="pooled.py:solve", cond=10, timeout=1)
    config = {
        "version": 1,
        "repo": ".",
        "dvcs": "none",
        "environment_type": "existing",
        "launch_method": "forkserver",
        "benchmark_dir": str(ROOT / "benchmarks"),
    }
    (tmp_path / "asv.conf.json").write_text(json.dumps(config))
    variables = os.environ | {"HOME": str(tmp_path), "LSQBENCH_STUDY": str(study)}
    for command in (["machine", "--yes"], ["run", "--python=same", "--quick", "--bench", "Speed"]):
        done = subprocess.run(
            [sys.executable, "-m", "asv", *command], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
    assert "pooled.py:solve" in done.stdout and not re.search("n/a|failed", done.stdout)


def test_no_idle_blas_thread_runs_beside_a_timed_solve():
    script = (
        "import psutil; from lsqbench.benchmarks.solvers import Speed\n"
        "case = [values[-1] for values in Speed.time_solve.params]\n"
        "Speed.time_solve.setup(*case); Speed().time_solve(*case); print(psutil.Process().num_threads())"
    )
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True, text=True)
    assert done.stdout.split() == ["1"], done.stderr
