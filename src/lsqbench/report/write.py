"""From a run to report.html and figures/."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lsqbench.report import losses, plotting, verdicts
from lsqbench.report.accuracy_charts import digits_against_axis, example_lines
from lsqbench.report.chooser import chooser_data
from lsqbench.report.effects import effects
from lsqbench.report.example import AGREEING_DIGITS, compare
from lsqbench.report.figures import part_pictures, save
from lsqbench.report.findings import Finding, effect_finding, findings
from lsqbench.report.page import render
from lsqbench.report.results import AXES, Results, read_results
from lsqbench.report.scoreboard import Scoreboard, scoreboard
from lsqbench.report.words import pieces, value_text, without_folders
from lsqbench.runs import format
from lsqbench.runs.folder import write_whole
from lsqbench.runs.load import Run
from lsqbench.scoring.attempt import Status
from lsqbench.solvers.table import SOLVERS
from lsqbench.text import counted, number, plain

FIGURES = "figures"
_MESSAGES_EACH = 3
_VALUES_SHOWN = 40


@dataclass(frozen=True)
class Summary:
    """All that the page says about one part of a run."""

    name: str
    findings: list[Finding]
    scoreboard: Scoreboard
    losses: dict[str, list[losses.Loss]]
    verdicts: dict[str, verdicts.Verdict]


@dataclass(frozen=True)
class Report:
    path: Path
    summaries: list[Summary]


def write_report(run: Run) -> Report:
    """Write the page and its figures into the run's folder."""
    results = read_results(run)
    parts, axis_effects = results.parts(), effects(results)
    summaries = [
        Summary(part.name, findings(part), scoreboard(part), losses.losses(part), verdicts.verdicts(part))
        for part in parts
    ]
    folder = run.path / FIGURES
    folder.mkdir(exist_ok=True)
    with plotting.settings():
        example_picture = save(example_lines(run.examples), folder)
        pictures = part_pictures(parts, folder)
        pictures += [save(digits_against_axis(results, effect), folder) for effect in axis_effects]
    skipped = run.accuracy[run.accuracy["status"] == Status.SKIPPED]
    page = render(
        "lsqbench.report",
        "report.html",
        manifest=run.manifest,
        results=results,
        summaries=summaries,
        effect_findings=[effect_finding(results, effect) for effect in axis_effects],
        loss_rule=losses.RULE,
        slack=verdicts.SLACK,
        chooser=chooser_data(results),
        comparisons=[compare(example) for example in run.examples],
        agreeing_digits=AGREEING_DIGITS,
        example_picture=example_picture,
        pictures=pictures,
        messages=_messages(results.attempts),
        skipped=skipped.drop_duplicates("problem")["message"].value_counts().head(_VALUES_SHOWN).to_dict(),
        grid=_grid(results),
        calls={name: solver.summary for name, solver in SOLVERS.items()},
        format=format,
        counted=counted,
        number=number,
        pieces=pieces,
        plain=plain,
    )
    write_whole(run.path / format.REPORT, page.encode())
    return Report(run.path / format.REPORT, summaries)


def _messages(attempts: pd.DataFrame) -> list[tuple[str, str, int, str]]:
    """Each solver's commonest kinds of message, with one example; those that differ only in numbers are one kind."""
    told = attempts[attempts["status"] != Status.OK]
    kinds = told["message"].str.replace(r"[-+.e\d]*\d", "", regex=True).rename("kind")
    counts = told.groupby(["solver", "status", kinds])["message"].agg(["size", "first"]).reset_index()
    common = counts.sort_values(["solver", "size"], ascending=[True, False]).groupby("solver").head(_MESSAGES_EACH)
    return [
        (solver, status, count, without_folders(message))
        for solver, status, _, count, message in common.itertuples(index=False)
    ]


def _grid(results: Results) -> dict[str, str]:
    grid = {}
    for axis in AXES:
        if values := [value_text(value) for value in results.order[axis]]:
            many = len(values) > _VALUES_SHOWN
            grid[axis] = f"{len(values):,} values from {values[0]} to {values[-1]}" if many else ", ".join(values)
    return grid
