import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import lsqbench, refusal, write_study
from uv import find_uv_bin

from lsqbench import load_run, make_problem
from lsqbench.engine.sides import Side, parse_side

OLD_WHEELS = pytest.mark.skipif(sys.version_info >= (3, 13), reason="the old versions have no wheels for this Python")


def test_the_words_of_a_side():
    assert parse_side("current") == Side()
    assert parse_side("numpy==1.26.4, 'scipy<1.12' old.txt threads=2 kernel=Nehalem") == Side(
        ("numpy==1.26.4", "scipy<1.12", "--requirement", "old.txt"), 2, "Nehalem"
    )


@pytest.mark.parametrize(
    ("side", "message"),
    [
        ("threads=none", "threads must be"),
        ("kernel=Abacus", "no OpenBLAS kernel"),
        ("absent.txt", "cannot be built"),
        ("python=absent/bin/python", "no Python at"),
        (f"python={shutil.which('true')}", "does not run as Python"),
        ("python=python numpy", "not both"),
        pytest.param("scikit-learn==1.0.2", "scikit-learn==1.0.2 has no wheel", marks=pytest.mark.slow),
    ],
)
def test_a_bad_side_is_refused_before_any_run(side, message, tmp_path):
    assert message in refusal(lsqbench("versus", "current", side, cwd=tmp_path))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@OLD_WHEELS
def test_finds_the_cutoff_that_numpy_2_moved(tmp_path):
    study = write_study(tmp_path, shapes=[[10000, 20]], cond=[1e4, 1e13])
    done = lsqbench("versus", "numpy==1.26.4 scipy==1.11.4", "threads=2", "--study", study, "--out", tmp_path / "out")
    assert done.returncode == 1, done.stderr
    rows = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert f"numpy 1.26.4 {np.__version__}" in rows
    assert any(row.startswith("numpy-lstsq worse rank 20 18 10000x20, cond 1e13 run.problem(") for row in rows)
    assert "Regression: numpy-lstsq in rank (1 cell), digits (1 cell)." in rows
    assert load_run(tmp_path / "out" / "new").manifest.study.threads == 2


@pytest.mark.slow
@OLD_WHEELS
def test_finds_the_digits_that_scikit_learn_1_6_loses_on_a_float32_file(tmp_path):
    problem = make_problem(20000, 5, 1e3, dtype="float32")
    np.savez(tmp_path / "data.npz", X=problem.X, y=problem.y)
    study = write_study(tmp_path, bare=True, files="data.npz", solvers="sklearn", seeds=3, rounds=0)
    done = lsqbench("versus", "scikit-learn==1.5.2", "scikit-learn==1.6.0", "--study", study, "--out", tmp_path / "out")
    assert done.stdout.startswith("Regression: sklearn in rank (1 cell), digits (1 cell)."), done.stderr


@pytest.mark.slow
def test_another_python_solves_the_same_bits_by_turns_and_is_left_as_it_is(tmp_path):
    bare = tmp_path / "bare"
    for arguments in (
        ["venv", "--python", sys.executable, bare],
        ["pip", "install", "--python", bare, "numpy", "scipy"],
    ):
        subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)
    before = set(bare.glob("lib/*/site-packages/*.dist-info"))
    study = write_study(tmp_path, family=["random", "kahan"], cond=1e4, rounds=2)
    kernel = "kernel=Nehalem" * (platform.machine() == "x86_64")
    done = lsqbench("versus", "current", f"python={bare} {kernel}", "--study", study, "--out", tmp_path / "out")
    assert done.returncode in (0, 1), done.stderr
    base, new = (load_run(tmp_path / "out" / side) for side in ("base", "new"))
    assert base.accuracy["hash"].equals(new.accuracy["hash"]) and (new.timing["peak_bytes"] > 0).all()
    assert "with the two runs taking turns" in " ".join(done.stdout.split())
    assert set(bare.glob("lib/*/site-packages/*.dist-info")) == before
