"""Real runs with planted defects. Times are made up, so that no test depends on a clock."""

import re
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from support import ROOT, lsqbench, measure, refusal, write_study

from lsqbench.analysis.comparing.comparison import compare
from lsqbench.analysis.comparing.rule import allowance
from lsqbench.analysis.comparing.tracking import ASV_FACTOR, tracked_values
from lsqbench.rendering.comparison import headline, sections, write_comparison
from lsqbench.rendering.terminal import as_text
from lsqbench.solvers.table import SOLVERS
from lsqbench.study.grid import Grid

PLANTED = ROOT / "tools" / "gates" / "planted.py"
DEFECTS = {
    **{f"{fault}_{period}": "digits" for fault in ("wrong", "raising", "nan") for period in (3, 10, 30)},
    "better_but_wrong": "digits",
    "one_digit": "digits",
    "one_cell": "digits",
    "backward": "backward error",
    "small_coefficient": "worst coefficient",
}
HARMLESS = [f"{solver}_{axis}" for solver in ("qr", "normal", "svd") for axis in ("rows", "columns")]
GRID = {
    "shapes": [[200, 6]],
    "cond": [1e2, 1e4, 1e6, 1e9],
    "residual": [0, 1e-9],
    "column_scale": [1, 1e18],
    "seeds": 16,
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    solvers = [{"use": f"{PLANTED}:{name}", "label": name} for name in (*DEFECTS, *HARMLESS)]
    study = write_study(folder, solvers=solvers, **GRID)
    with pytest.MonkeyPatch.context() as patch:
        base = measure(study, folder / "base")
        patch.setenv("PLANTED", "new")
        return base, measure(study, folder / "new")


@pytest.fixture(scope="module")
def planted(runs):
    return compare(*runs)


@pytest.fixture(scope="module")
def base(runs):
    """Two sound solvers, on 8 cells of 6 seeds."""
    accuracy = runs[0].accuracy.query("solver in ('qr_rows', 'svd_rows') and column_scale == 1 and seed < 6")
    return replace(runs[0], accuracy=accuracy.replace({"solver": {"qr_rows": "mine", "svd_rows": "numpy-lstsq"}}))


def found(comparison):
    return {(change.direction, change.solver, change.measure) for change in comparison.changes}


def edited(run, where, **values):
    accuracy = run.accuracy.copy()
    for column, value in values.items():
        accuracy.loc[accuracy.eval(f"solver == 'mine' and ({where})"), column] = value
    return replace(run, accuracy=accuracy)


def said(comparison):
    return " ".join(as_text(sections(comparison, 20)).split())


@pytest.mark.parametrize("solver", DEFECTS)
def test_each_defect_is_worse_by_its_own_measure(planted, solver):
    worse = {measure for direction, name, measure in found(planted) if (direction, name) == ("worse", solver)}
    assert DEFECTS[solver] in worse and (DEFECTS[solver] == "digits" or "digits" not in worse)


def test_reordered_rounding_is_no_change_either_way(runs, planted):
    for comparison in (planted, compare(*runs[::-1])):
        assert {name for direction, name, _ in found(comparison) if direction == "worse"}.isdisjoint(HARMLESS)
    assert planted.identical_attempts == planted.attempts == len(runs[0].accuracy)


def test_asv_gives_the_same_verdicts(runs):
    groups = Grid(runs[0].manifest.study.cells()).groups()
    before, after = (tracked_values(run.accuracy.to_dict("records"), groups, GRID["seeds"]) for run in runs)
    assert {key[0] for key in before if after[key] > ASV_FACTOR * before[key]} == set(DEFECTS)
    assert all(0 < value < np.inf or np.isnan(value) for value in after.values())


def test_asvs_ratio_is_the_allowance(base):
    rows = base.accuracy.query("solver == 'mine' and cond == 100 and residual == 0").assign(digits=10.0)
    groups = Grid(base.manifest.study.cells()[:1]).groups()
    before, after = (
        tracked_values(rows.assign(digits=10 - loss).to_dict("records"), groups, 6) for loss in (0, allowance(6, 6))
    )
    key = "mine", "digits", groups[-1].label
    assert after[key] / before[key] == pytest.approx(ASV_FACTOR)


def test_a_regression_exits_1_is_in_all_three_outputs_and_replays(runs, planted, tmp_path):
    done = lsqbench("compare", runs[0].path, runs[1].path, "--out", tmp_path)
    assert done.returncode == 1 and done.stdout.startswith("Regression: ")
    for text in (done.stdout, (tmp_path / "comparison.html").read_text(), (tmp_path / "comparison.md").read_text()):
        assert re.search(r"one\\?_digit in digits", text) and "ValueError: planted" in text
    worse = [change for change in planted.changes if change.direction == "worse"]
    assert all(change.row is not None for change in worse) and planted.changes[: len(worse)] == worse
    names = {}
    replay = re.search(r"run\.problem\((\d+)\)", done.stdout)
    exec(f"{re.search('import lsqbench.*', done.stdout)[0]}; problem = {replay[0]}", names)
    row = int(replay[1])
    assert names["problem"].hash == runs[1].accuracy["hash"][row]
    assert runs[0].accuracy["digits"][row] - np.nan_to_num(runs[1].accuracy["digits"][row]) > 3


ONE = "cond == 100 and residual == 0"


@pytest.mark.parametrize(
    ("before", "after", "direction"),
    [
        ([12] * 6, [12] * 5 + [0], "worse"),
        ([0] * 5 + [12], [0] * 6, "worse"),
        ([12] * 5 + [0], [12] * 4 + [0] * 2, "worse"),
        ([12] * 6, [10] * 6, "worse"),
        ([7] * 6, [13] * 5 + [0], "worse"),
        ([12] * 5 + [0], [12] * 6, "better"),
        ([12] * 5 + [0], [0] + [12] * 5, "changed"),
        ([1] * 5 + [4.5], [1] * 6, None),
        ([12] * 6, [11] * 6, None),
    ],
)
def test_one_cell(base, before, after, direction):
    comparison = compare(edited(base, ONE, digits=before), edited(base, ONE, digits=after))
    assert found(comparison) == ({(direction, "mine", "digits")} if direction else set())


@pytest.mark.parametrize(("digits", "direction"), [(0, "worse"), (9, "not judged")])
def test_a_single_seed(base, digits, direction):
    single = edited(replace(base, accuracy=base.accuracy.query("seed == 0")), ONE, digits=12)
    assert found(compare(single, edited(single, ONE, digits=digits))) == {(direction, "mine", "digits")}


def test_an_answer_that_is_lost_is_no_luck_however_few_the_seeds(base):
    few = edited(replace(base, accuracy=base.accuracy.query("seed < 2")), ONE, digits=4.2)
    assert found(compare(few, edited(few, ONE, digits=np.nan, status="failed"))) == {("worse", "mine", "digits")}
    assert headline(compare(few, edited(few, ONE, digits=1.5))).endswith("1 change for the worse could not be judged.")


def test_a_labelled_baseline_that_never_answers_is_not_under_test(base):
    study = msgspec.structs.replace(base.manifest.study, calls={"mine": SOLVERS["scipy-solve-pos"].description})
    never = edited(
        replace(base, manifest=msgspec.structs.replace(base.manifest, study=study)), "seed >= 0", status="failed"
    )
    assert not compare(never, never).regressed


def test_a_small_consistent_shift_is_real_but_no_regression(base):
    noise = np.random.default_rng(0).normal(0, 0.2, len(base.accuracy))
    shifted = base.accuracy["digits"] + noise - 0.45 * (base.accuracy["solver"] == "mine")
    comparison = compare(base, replace(base, accuracy=base.accuracy.assign(digits=shifted)))
    assert not comparison.changes
    assert re.search(r"mine -0\.4\d, real but below the threshold .* \S+0\.0\d, within noise", said(comparison))


def test_a_warning_may_go_only_with_its_cause(base):
    warned = edited(base, "cond == 1e9", status="warned")
    assert found(compare(warned, base)) == {("worse", "mine", "warning")}
    assert found(compare(base, warned)) == {("changed", "mine", "warning")}
    assert not compare(edited(warned, "cond == 1e9", digits=0), base).regressed
    assert not compare(edited(base, "cond == 1e9 and seed == 0", status="warned"), base).changes


def test_a_solver_that_is_missing_or_answers_nothing(base):
    without = replace(base, accuracy=base.accuracy.query("solver != 'mine'"))
    assert headline(compare(base, without)) == "Regression: mine is missing from the new run."
    assert not compare(without, base).regressed
    broken = edited(base, "seed >= 0", status="failed", digits=np.nan, message="NameError: slove")
    for before in (base, broken):
        comparison = compare(before, broken)
        assert headline(comparison) == "Regression: mine answers nothing." and "NameError: slove" in said(comparison)


def test_nothing_compared_is_no_pass(base):
    accuracy = base.accuracy
    comparison = compare(replace(base, accuracy=accuracy[accuracy["cond"] > 100]), base)
    assert comparison.only_base == [] and {cell.cond for cell in comparison.only_new} == {100}
    with pytest.raises(ValueError, match="no solver and cell in common"):
        compare(base, replace(base, accuracy=accuracy.assign(rows=7)))


def test_other_bits_are_compared_only_from_the_same_generator(base):
    other = replace(base, accuracy=base.accuracy.assign(hash="other"))
    assert (compare(base, other).identical_attempts, compare(base, other).changes) == (0, [])
    study = msgspec.structs.replace(base.manifest.study, generators={"random": 99})
    with pytest.raises(ValueError, match="generators differ"):
        compare(base, replace(other, manifest=msgspec.structs.replace(base.manifest, study=study)))


def timed(run, seed, mine=1.0, others=1.0, machine=1.0, session="", rounds=4):
    """`machine` slows the yardstick too, and may differ by round. One call in five is interrupted."""
    rng = np.random.default_rng(seed)
    samples = run.accuracy[run.accuracy["seed"] < rounds].rename(columns={"seed": "round"})
    pace = np.broadcast_to(machine, rounds)[samples["round"]]
    seconds = np.where(samples["solver"] == "mine", mine, others) * pace * rng.lognormal(-6, 0.02, len(samples))
    samples = samples.assign(seconds=seconds, yardstick=pace * rng.lognormal(-8, 0.02, len(samples)), session=session)
    samples = samples.loc[samples.index.repeat(5)]
    return replace(run, samples=samples.assign(seconds=samples["seconds"] * rng.choice([1, 1, 1, 1, 3], len(samples))))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("change", "slower"),
    [
        ({}, set()),
        ({"mine": 1.3}, {"mine"}),
        ({"mine": 1.3, "others": 1.3}, {"mine", "numpy-lstsq"}),
        ({"mine": 1.4, "others": 1.1}, {"mine"}),
        ({"mine": 1.06, "others": 0.85}, set()),
        ({"machine": [1, 1, 1.5, 1]}, set()),
        ({"mine": 2, "machine": 0.8}, {"mine"}),
        ({"mine": 50, "machine": 1.5}, {"mine"}),
        ({"mine": 1.3, "machine": [1, 2, 1, 1]}, {"mine"}),
    ],
)
def test_time_on_the_same_machine(base, seed, change, slower):
    comparison = compare(timed(base, seed), timed(base, seed + 10, **change))
    assert {c.solver for c in comparison.changes if c.direction == "worse"} == slower


def test_time_is_not_judged_where_the_machine_was_not_the_same(base):
    elsewhere = msgspec.structs.replace(base.manifest, machine=base.manifest.machine | {"cpu": "other"})
    slow = timed(base, 1, mine=3)
    for new, why in (
        (timed(base, 1, machine=1.5), "a fixed piece of work took 1."),
        (replace(slow, manifest=elsewhere), "The machine or its Python was not the same"),
        (replace(slow, samples=slow.samples.assign(yardstick=np.nan)), "in format 1"),
        (timed(base, 1, mine=3, rounds=1), "One round is too few"),
    ):
        comparison = compare(timed(base, 0), new)
        assert {change.direction for change in comparison.changes} == {"not judged"}
        assert headline(comparison).endswith("Time was not judged.") and why in said(comparison)


def test_runs_that_took_turns_need_no_yardstick(base):
    before, after = (timed(base, seed, mine, machine=[1, 1, 2, 3], session="s") for seed, mine in ((0, 1), (1, 1.3)))
    after = replace(after, samples=after.samples.assign(yardstick=np.nan))
    assert found(compare(before, after)) == {("worse", "mine", "time")}
    # One side was unlucky, but not in every turn.
    unlucky = timed(base, 1, machine=[1.5, 1.5, 1.5, 1.5], session="s")
    assert not compare(before, unlucky).regressed


def test_memory_and_a_hang_when_timed(base):
    timing = base.accuracy[base.accuracy["seed"] == 0].assign(peak_bytes=1e6)
    mine = timing["solver"] == "mine"
    more = timing.assign(peak_bytes=np.where(mine, 2e6, 1.01e6))
    hangs = timing.assign(status=np.where(mine, "timeout", "ok"), message="No answer within 1 s.")
    for new, measure_ in ((more, "memory"), (hangs, "when timed")):
        assert found(compare(replace(base, timing=timing), replace(base, timing=new))) == {("worse", "mine", measure_)}


def test_names_stay_text(base, tmp_path):
    named = replace(base, accuracy=base.accuracy.replace({"solver": {"mine": "<b>a|b</b>"}}))
    write_comparison(compare(named, named), tmp_path)
    assert "&lt;b&gt;a|b" in (tmp_path / "comparison.html").read_text()
    assert r"\<b\>a\|b" in (tmp_path / "comparison.md").read_text()


def test_identical_runs_exit_0_and_a_missing_one_2(base, tmp_path):
    done = lsqbench("compare", base.path, base.path, cwd=tmp_path)
    assert done.returncode == 0 and done.stdout.startswith("No regression.")
    assert len(list(tmp_path.glob("reports/compare-*/comparison.*"))) == 2
    assert "not a run folder" in refusal(lsqbench("compare", base.path, tmp_path))


@pytest.mark.parametrize(
    ("seeds", "after", "is_worse"), [(1, 10.5, False), (2, 10.5, False), (6, 12, True), (1, 6, True)]
)
def test_a_step_of_refinement_more_or_less_is_chance_unless_every_seed_loses_it(base, seeds, after, is_worse):
    cell = "cond == 1e9 and residual == 0"
    refined = edited(base, cell, digits=16.0)
    comparison = compare(refined, edited(refined, f"{cell} and seed < {seeds}", digits=float(after)))
    assert (("worse", "mine", "digits") in found(comparison)) == is_worse


def test_seeds_that_take_other_numbers_of_steps_on_another_kernel_are_no_regression(base):
    def with_digits(*digits):
        accuracy = base.accuracy.copy()
        accuracy.loc[accuracy.eval("solver == 'mine' and cond == 1e9 and residual == 0"), "digits"] = digits
        return replace(base, accuracy=accuracy)

    # Measured: lstsq in one cell, on OpenBLAS's Nehalem and Haswell kernels
    one, other = with_digits(10.7, 16, 16, 15.8, 11.8, 16), with_digits(11.2, 10.6, 10.6, 16, 10.9, 13.3)
    assert not compare(one, other).regressed and not compare(other, one).regressed
