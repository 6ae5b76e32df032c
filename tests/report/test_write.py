import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lsqbench import InputError
from lsqbench.cli.report import show_report
from lsqbench.rendering.example import example_blocks
from lsqbench.rendering.report import Report


def test_the_figures_have_stable_names_in_each_format(standard_page):
    names = ["trade-off", "example", "digits-cond", "map-digits", "backward-cond", "map-backward", "time-size"]
    names += ["time-digits", "memory", "digits-shape"]
    found = {path.name for path in standard_page.with_name("figures").iterdir()}
    assert found == {f"{name}.{kind}" for name in names for kind in ("png", "svg", "pdf", "csv")}
    assert standard_page.read_text().count("<figure") == len(names)


def test_the_page_names_no_path_and_no_nan(standard_page):
    page = standard_page.read_text()
    assert str(standard_page.parents[1]) not in page
    assert not re.search(r"\bnan\b", re.sub(r'href="[^"]*"', "", page))


def test_only_the_default_and_quick_studies_have_the_example(hostile_page):
    assert "straight line" not in hostile_page.read_text()


def test_a_figure_holds_the_true_values_on_real_log_axes(standard):
    accuracy, time = standard.figure("trade-off").axes
    assert (accuracy.get_xscale(), time.get_xscale(), time.get_yscale()) == ("log",) * 3
    (line,) = (line for line in accuracy.lines if line.get_label() == "scipy-lstsq")
    rows = standard.summary.query("solver == 'scipy-lstsq' and rows == 4000 and residual > 0")
    assert line.get_xydata().tolist() == rows[["cond", "digits_min"]].to_numpy().tolist()


def test_an_unknown_figure(hostile):
    with pytest.raises(InputError, match="did you mean 'digits-cond'"):
        hostile.figure("digit-cond")


def test_the_summary_and_the_scoreboard_agree_with_the_attempts(mixed):
    keys = ["solver", "dtype", "family", "rows", "cond", "residual"]
    made = mixed.accuracy.query("status != 'skipped'").fillna({"digits": 0})
    worst = made.groupby(keys, dropna=False)["digits"].min().reset_index()
    both = mixed.summary.merge(worst, on=keys, validate="1:1")
    assert len(both) == len(worst) == len(mixed.summary) and both["digits"].equals(both["digits_min"])
    board = mixed.scoreboard.query("part == 'float32, tall'").set_index("solver")
    shares = made.query("dtype == 'float32' and rows > cols").groupby("solver")["silently_wrong"].mean()
    assert board["silently_wrong"].to_dict() == pytest.approx(shares.to_dict())


def test_no_answer_is_drawn_at_zero_digits(hostile):
    (cross,) = (line for line in hostile.figure("digits-cond").axes[0].lines if line.get_marker() == "x")
    assert list(cross.get_ydata()) == [0]


def test_a_square_shape_is_shown_beside_tall_ones_though_timed_at_another_residual(standard):
    square = {"cols": 1000, "residual": 0.0}
    accuracy, timing = standard.accuracy.query("rows > 1000 or residual == 0").copy(), standard.timing.copy()
    for table in (accuracy, timing):
        table.loc[table["rows"] == 1000, list(square)] = list(square.values())
    (axes,) = replace(standard, accuracy=accuracy, timing=timing).figure("time-size").axes
    assert next(line for line in axes.lines if line.get_label() == "lsqbench").get_xdata().tolist() == [4e4, 1e6]


def test_the_users_solver_shares_a_panel_with_the_baselines(known):
    labels = {line.get_label() for line in known.figure("digits-cond").axes[0].lines}
    assert {"numpy-solve", "scipy-lstsq", "user_solvers.py:cuts"} <= labels


def test_the_example_agrees_and_then_does_not(standard):
    near, _, far, *_ = example_blocks(standard.examples)
    assert near.text.startswith("100 points of y = 1 + 2x, with noise of standard deviation 2")
    assert near.text.endswith("6 of 6.")
    assert not far.text.endswith("6 of 6.")


def test_a_name_stays_text_in_a_figure_and_a_message_loses_its_folders(hostile_page):
    for name in ("digits-cond", "map-digits"):
        texts = ElementTree.parse(hostile_page.with_name("figures") / f"{name}.svg").getroot().itertext()
        assert "_$^$<b>&.py:always_fails" in texts
    assert "/home/someone" not in hostile_page.read_text()


def test_each_precision_and_form_has_its_own_figures(mixed):
    assert mixed.figure("digits-cond").get_suptitle().startswith("Digits against cond: float64, family random, 500")
    assert "float32, 6 × 20" in mixed.figure("digits-cond-float32-wide").get_suptitle()


def test_100000_attempts_make_a_page_under_5_mb(huge):
    assert len(huge.accuracy) == 100_000
    assert Report(huge).write().stat().st_size < 5e6


def test_the_terminal_has_conds_above_and_digits_below_in_80_columns(known, capsys):
    show_report(known.path)
    *lines, last = capsys.readouterr().out.splitlines()
    assert last == f"Report: {known.path / 'report.html'}"
    assert max(len(line) for line in lines if not line.startswith("Tracebacks")) <= 80
    header = next(place for place, line in enumerate(lines) if line.startswith("solver"))
    assert "correct digits at cond" in lines[header - 1]
    assert lines[header].split()[1:6] == ["1", "1e4", "1e6", "1e10", "1e13"]
    assert set(lines[header + 1]) == {"-"} and float(lines[header + 2].split()[1]) > 14


def test_the_command_needs_only_the_folder_and_leaves_home_empty(measure, tmp_path):
    run = measure(shapes=[[20, 3]], family=["one-hot"], residual=[0], seeds=1, rounds=1, solvers=["numpy-lstsq"])
    home, moved = tmp_path / "home", Path(shutil.move(run.path, tmp_path / "moved"))
    home.mkdir()
    (tmp_path / "matplotlibrc").write_text("text.usetex: True")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL"))}
    command = [sys.executable, "-m", "lsqbench", "report", "moved"]
    done = subprocess.run(command, cwd=tmp_path, env=kept | {"HOME": str(home)}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert (moved / "figures" / "memory.svg").is_file()
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(("module", "heavy"), [("html", "matplotlib"), ("report", "scipy.stats")])
def test_imports_stay_light(module, heavy):
    code = f"import sys, lsqbench.rendering.{module}; sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
