from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from lsqbench.analysis.study.effects import effect
from lsqbench.analysis.study.scoreboard import reach
from lsqbench.rendering.answer import answer
from lsqbench.rendering.charts.cost import pareto_front
from lsqbench.rendering.document import Table, Text
from lsqbench.rendering.report import Report


def blocks(run, part=0):
    return answer(*Report(run).boards[part])


def said(run, part=0):
    return "\n".join(str(block) for block in blocks(run, part) if isinstance(block, Text))


def only(run, condition):
    return replace(run, accuracy=run.accuracy.query(condition))


def worst(run, solver, cond):
    rows = run.accuracy.query("solver == @solver and cond == @cond and rows == 4000 and residual > 0")
    return f"{np.floor(rows['digits'].fillna(0).min() * 10) / 10:.1f}"


def test_the_answer_names_a_call_for_easy_and_for_hard_problems_and_says_why(standard):
    aim, easy, hard, *_ = said(standard).splitlines()
    assert "8 correct digits, quickly, on 4000 × 10 float64 problems with 1% noise" in aim
    assert easy == (
        "Easy problems, cond 1 to 1e3: use numpy-solve. np.linalg.solve(X.T @ X, X.T @ y) "
        "It takes 4 ms; scipy-lstsq takes 24 ms."
    )
    assert hard == (
        "Hard problems, cond 1e5: use scipy-lstsq. scipy.linalg.lstsq(X, y)[0] "
        f"There it has {worst(standard, 'scipy-lstsq', 1e5)} digits; numpy-solve has "
        f"{worst(standard, 'numpy-solve', 1e5)}, because the normal equations square cond."
    )


def test_ours_is_named_only_where_no_other_has_the_digits(standard):
    (line,) = (line for line in said(standard).splitlines() if "lsqbench" in line)
    assert line.startswith("Harder, cond 1e10") and "only lsqbench has 8 digits" in line


def test_a_second_solver_of_ours_is_not_the_next_best(standard):
    study = standard.manifest.study
    study = structs.replace(study, calls=study.calls | {"numpy-lstsq": "lsqbench.exact_solution"})
    accuracy = standard.accuracy.assign(
        digits=standard.accuracy["digits"].mask(standard.accuracy["solver"] == "numpy-lstsq", 16)
    )
    text = said(replace(standard, accuracy=accuracy, manifest=structs.replace(standard.manifest, study=study)))
    assert "only numpy-lstsq and lsqbench have 8 digits" in text and "the next best, scipy-lstsq, has" in text


def test_where_no_solver_has_the_digits_the_best_is_named(standard):
    text = said(only(standard, "solver in ('numpy-solve', 'scipy-lstsq')"))
    best = worst(standard, "scipy-lstsq", 1e10)
    assert f"cond 1e10 to 1e14: no solver has 8 digits. At 1e10 the best, scipy-lstsq, has {best}." in text
    assert "No correct digit, and no warning: numpy-solve from cond 1e10" in text


@pytest.mark.parametrize(("factor", "solver"), [(0.63, "numpy-solve"), (0.4, "scipy-solve-pos")])
def test_the_advice_follows_a_lead_in_time_only_if_it_is_more_than_noise(standard, factor, solver):
    timing = standard.timing.copy()
    faster = timing.eval("solver == 'scipy-solve-pos' and cond == 1")
    timing.loc[faster, ["seconds", "seconds_q1", "seconds_q3"]] *= factor
    assert f": use {solver}." in said(replace(standard, timing=timing)).splitlines()[1]


def test_advice_that_fails_on_another_shape_says_so(standard):
    assert "With another" not in said(only(standard, "cond <= 1e5"))
    accuracy = standard.accuracy.query("cond <= 1e5").copy()
    accuracy.loc[accuracy.eval("solver == 'numpy-solve' and rows == 1000 and cond == 1 and seed == 2"), "digits"] = 2.57
    assert "With another shape or residual, this advice can give only 2.5" in said(replace(standard, accuracy=accuracy))
    assert "With another" not in said(replace(standard, accuracy=accuracy.replace({"digits": {2.57: 7.9}})))


def test_a_study_of_families_answers_for_each_and_says_what_it_is(families):
    (table,) = (block for block in blocks(families) if isinstance(block, Table))
    rows = {name.lead: (name.text, [uses.lead, *uses.points], silent.text) for name, uses, silent in table.rows}
    assert list(rows) == ["timestamps", "one-hot", "kahan"]
    assert "Unix milliseconds" in rows["timestamps"][0] and "scipy-lstsq" in rows["timestamps"][2]
    assert "minimum-norm" in rows["one-hot"][0]
    wrong = set(families.accuracy.query("family == 'one-hot' and silently_wrong")["solver"])
    assert {solver for solver in families.manifest.study.solvers if solver in rows["one-hot"][2]} == wrong
    assert [use.partition(" (")[0] for use in rows["kahan"][1]] == [
        "cond 10: use numpy-solve",
        "cond 1e5: use scipy-lstsq",
    ]


def test_a_study_of_families_says_why_and_what_to_type(families):
    (table,) = (block for block in blocks(families) if isinstance(block, Table))
    assert table.rows[-1][1].code == "np.linalg.solve(X.T @ X, X.T @ y)"
    (line,) = (line for line in said(families).splitlines() if "(truncated)" in line)
    assert line.startswith("On timestamps, scipy-lstsq") and "numpy-solve" not in line
    accuracy = families.accuracy.copy()
    mistaken = accuracy.eval("family == 'one-hot' and solver == 'scipy-lstsq'")
    accuracy.loc[mistaken, ["digits", "rank"]] = 0, accuracy["cols"].max()
    assert "On one-hot, scipy-lstsq falls short because X is taken to have a higher rank" in said(
        replace(families, accuracy=accuracy)
    )


def test_the_answer_says_where_less_noise_lets_a_solver_go_further(standard):
    accuracy = standard.accuracy.assign(digits=np.where(standard.accuracy["cond"] <= 1e3, 12.0, 3.0))
    assert "With no noise" not in said(replace(standard, accuracy=accuracy))
    accuracy.loc[accuracy.eval("solver == 'scipy-lstsq' and residual == 0 and cond <= 1e5"), "digits"] = 9
    told = said(replace(standard, accuracy=accuracy))
    assert "With no noise in y, scipy-lstsq keeps 8 digits up to cond 1e5." in told


def test_the_users_solver_comes_first(known):
    run = only(known, "solver in ('scipy-lstsq',) or solver.str.endswith(':cuts')")
    assert said(run).splitlines()[1] == "user_solvers.py:cuts keeps 8 digits up to cond 1e4. Verdict: truncates early."


def test_the_axis_that_matters_leads(measure):
    run = measure(shapes=[[500, 10]], cond=[10, 100], residual=[0], column_scale=[1, 1e16, 1e20])
    assert "no warning: scipy-lstsq and numpy-lstsq from column_scale 1e16." in said(run)
    assert run.scoreboard.set_index("solver")["reach"][["numpy-solve", "numpy-lstsq"]].tolist() == [1e20, 1]


def test_float32_says_who_computes_in_float64(mixed):
    assert "numpy-lstsq and lsqbench compute in float64" in said(mixed, part=2)
    assert "compute in float64" not in said(mixed, part=0)


def test_precisions_are_never_pooled_and_skipped_cells_count_nowhere(mixed):
    boards = Report(mixed).boards
    assert [focus.part.name for focus, _ in boards] == [
        "float64, tall",
        "float64, wide",
        "float32, tall",
        "float32, wide",
    ]
    # Cells by seeds: tall has two residuals and the one-hot family; float32 cannot hold cond 1e10.
    assert [board.lines[0].attempts for _, board in boards] == [10 * 3, 4 * 3, 8 * 3, 3 * 3]
    assert [focus.needed for focus, _ in boards] == [8, 8, 4, 4]


def test_a_family_with_no_cond_stands_beside_the_rest(mixed):
    assert set(effect(Report(mixed).results, "family")["family"]) == {"random", "one-hot"}


@pytest.mark.parametrize(("level", "cond"), [(12, 1.0), (8, 1.0), (7, 1e8), (15, None)])
def test_reach_must_hold_at_every_smaller_cond(level, cond):
    assert reach(pd.Series({1.0: 14, 1e4: 7.9, 1e8: 9, 1e12: 0}), level) == cond


def test_one_attempt_with_no_answer_ends_the_advice(standard):
    accuracy = standard.accuracy.copy()
    one = accuracy.query("solver == 'scipy-lstsq' and cond == 1e5 and residual > 0 and rows == 4000").index[1]
    accuracy.loc[one, ["status", "digits"]] = ["timeout", np.nan]
    run = replace(standard, accuracy=accuracy)
    assert "cond 1e5: use numpy-lstsq." in said(run)
    assert run.scoreboard.set_index("solver")["reach"]["scipy-lstsq"] == 1e3


def test_a_solver_timed_only_on_quick_problems_does_not_look_fast(standard):
    timing = standard.timing
    seconds = timing["seconds"] * np.where(timing["cond"] > 1e3, 100, 1)
    seconds = seconds.mask((timing["solver"] == "numpy-lstsq") & (timing["cond"] > 1e3))
    times = replace(standard, timing=timing.assign(seconds=seconds)).scoreboard.set_index("solver")["relative_time"]
    assert times["numpy-lstsq"] / times["scipy-lstsq"] == pytest.approx(8 / 6)


def test_the_pareto_front_has_no_beaten_solver_and_none_without_a_digit():
    cells = pd.DataFrame({"seconds": [1, 2, 3, 4, 5], "digits_low": [0.5, 4, 3, 9, 9]})
    assert pareto_front(cells)["seconds"].tolist() == [2, 4]
