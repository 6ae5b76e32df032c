"""A comparison in sentences and tables, which the terminal, the page and the Markdown file all show."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from lsqbench.comparing.changes import Verdict
from lsqbench.comparing.comparison import Comparison
from lsqbench.problems.cell import Cell
from lsqbench.report.page import render
from lsqbench.study.study import LISTED_AXES
from lsqbench.text import counted, number, plain

PAGE, MARKDOWN = "comparison.html", "comparison.md"
# Rows of a table: few for a terminal or a pull request, and on the page as many as a browser takes lightly
SHORT, LONG = 20, 5000


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()

    def cut_to(self, limit: int) -> "Section":
        if len(self.rows) <= limit:
            return self
        note = f"{self.note} These are the first {limit:,} of {len(self.rows):,}.".strip()
        return replace(self, note=note, rows=self.rows[:limit])


def headline(comparison: Comparison) -> str:
    worse = [change for change in comparison.changes if change.verdict == Verdict.WORSE]
    if not worse:
        return "No regression."
    measures: dict[str, Counter[str]] = {}
    for change in worse:
        measures.setdefault(change.solver, Counter())[change.measure] += 1
    parts = (
        f"{solver} in " + ", ".join(f"{measure} ({counted(count, 'cell')})" for measure, count in counts.items())
        for solver, counts in measures.items()
    )
    return f"Regression: {'; '.join(parts)}."


def sections(comparison: Comparison, limit: int) -> list[Section]:
    label = _cell_labeller(comparison)
    differences = tuple((name, *pair) for name, pair in comparison.differences.items())
    changes = tuple((c.verdict.value, c.solver, label(c.cell), c.measure, c.base, c.new) for c in comparison.changes)
    overall = tuple(
        (row.solver, f"{row.digits_gained:+.2f}", "not timed" if row.time_ratio is None else f"{row.time_ratio:.2f}")
        for row in comparison.overall
    )
    one_sided = tuple(
        (side, solver, label(cell))
        for side, keys in (("base", comparison.only_base), ("new", comparison.only_new))
        for solver, cell in keys
    )
    found = [
        Section(
            "Environments", "" if differences else "They are the same.", ("What differs", "Base", "New"), differences
        ),
        Section(
            "Changes, worst first", _scope(comparison), ("Verdict", "Solver", "Cell", "Measure", "Base", "New"), changes
        ),
        Section(
            "Over all shared cells",
            "Means, shown and not judged.",
            ("Solver", "Digits gained", "Time, new / base"),
            overall,
        ),
    ]
    if one_sided:
        found.append(Section("Cells that only one run has", "", ("Only in", "Solver", "Cell"), one_sided))
    return [found[0], *(section.cut_to(limit) for section in found[1:])]


def write_comparison(comparison: Comparison, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = [run.path.resolve().name for run in (comparison.base, comparison.new)]
    page = render(
        __package__,
        PAGE,
        names=names,
        headline=headline(comparison),
        regressed=comparison.regressed,
        sections=sections(comparison, LONG),
    )
    (folder / PAGE).write_text(page, encoding="utf-8")
    (folder / MARKDOWN).write_text(_markdown(comparison), encoding="utf-8")


def _scope(comparison: Comparison) -> str:
    sentences = [
        "" if comparison.changes else "Nothing changed beyond noise.",
        f"Accuracy was compared on {comparison.cells:,} pairs of solver and cell, {comparison.paired_cells:,} of them "
        f"on the very same problems, and time on {comparison.timed_cells:,}.",
        "" if comparison.same_machine else "The machines differ, so times are shown but not judged.",
    ]
    return " ".join(filter(None, sentences))


def _cell_labeller(comparison: Comparison) -> Callable[[Cell], str]:
    """A cell is named by its shape, its cond, and the axes on which the studies have more than one value."""
    studies = [run.manifest.study for run in (comparison.base, comparison.new)]
    varied = (axis for axis in LISTED_AXES if len({value for study in studies for value in getattr(study, axis)}) > 1)
    axes = list(dict.fromkeys(["cond", *varied]))

    def label(cell: Cell) -> str:
        values = ((axis, getattr(cell, axis)) for axis in axes)
        named = (
            f"{axis} {value if isinstance(value, str) else number(value)}"
            for axis, value in values
            if value is not None
        )
        return ", ".join([f"{cell.rows}x{cell.cols}", *named])

    return label


def _markdown(comparison: Comparison) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$@#!])", r"\\\1", plain(text))

    lines = [f"## lsqbench: {escaped(headline(comparison))}"]
    for section in sections(comparison, SHORT):
        lines += ["", f"### {section.title}", *(["", section.note] if section.note else [])]
        if section.rows:
            rows = [section.header, ["---"] * len(section.header), *(map(escaped, row) for row in section.rows)]
            lines += ["", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join(lines) + "\n"
