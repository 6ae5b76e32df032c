"""A comparison as a document, for the terminal, the page and the Markdown file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from lsqbench.analysis.comparing.changes import Change, Direction
from lsqbench.analysis.comparing.comparison import Comparison, Overall
from lsqbench.rendering.document import Block, Code, Section, Table, Text
from lsqbench.rendering.html import render
from lsqbench.rendering.markdown import as_markdown
from lsqbench.rendering.words import without_folders
from lsqbench.scoring.metrics import MEASURES
from lsqbench.study.grid import Grid
from lsqbench.text import counted, listed, rough, size

PAGE, MARKDOWN = "comparison.html", "comparison.md"
# Rows of a table: few for a terminal or a pull request, and on the page as many as a browser takes lightly
SHORT, LONG = 20, 5000
_WHOLE_SOLVER = {"presence": "is missing from the new run", "answers": "answers nothing"}
_PLAINLY = {"digits": "correct digits", "worst coefficient": "correct digits of its worst coefficient"}
_TERMS = (
    "Digits are the correct digits of the coefficients, out of 16, so more is better. A cell is one kind of problem: "
    "the shape of X, its condition number (cond), and the noise in y (residual). An attempt is one solve."
)


def headline(comparison: Comparison) -> str:
    if worse := _by_solver(comparison, Direction.WORSE):
        return f"Regression: {worse}."
    times = comparison.times
    if len(times) and not times["judged"].any():
        return "No regression in accuracy or memory. Time was not judged."
    doubtful = sum(
        change.direction == Direction.NOT_JUDGED and (change.new > change.base) == (change.measure == "time")  # type: ignore[operator]
        for change in comparison.changes
        if change.measure in ("time", *MEASURES)
    )
    return "No regression." + f" {counted(doubtful, 'change')} for the worse could not be judged." * bool(doubtful)


def _by_solver(comparison: Comparison, direction: Direction) -> str:
    found: dict[str, list[Change]] = {}
    for change in (change for change in comparison.changes if change.direction == direction):
        found.setdefault(change.solver, []).append(change)
    return "; ".join(_summary(solver, changes) for solver, changes in found.items())


def _summary(solver: str, changes: list[Change]) -> str:
    if changes[0].measure in _WHOLE_SOLVER:
        return f"{solver} {_WHOLE_SOLVER[changes[0].measure]}"
    counts = Counter(change.measure for change in changes for _ in change.cells)
    names = {"when timed": "answering when timed"}
    return f"{solver} in " + ", ".join(f"{names.get(m, m)} ({counted(count, 'cell')})" for m, count in counts.items())


def sections(comparison: Comparison, limit: int) -> list[Section]:
    grid = Grid(cell for run in (comparison.base, comparison.new) for cell in run.manifest.study.cells())
    differences = [(name, *pair) for name, pair in comparison.differences.items()]
    judged = {change.solver for change in comparison.changes if change.measure in MEASURES}
    overall = [
        (
            row.solver,
            _shift(row, row.solver in judged),
            "not timed" if row.time_ratio is None else f"{row.time_ratio:.2f}",
        )
        for row in comparison.overall
    ]
    kinds = {
        "only in the base run": comparison.only_base,
        "only in the new run": comparison.only_new,
        "another generator or file made its problems": comparison.other_problems,
    }
    left_out = [(solver, "only in the new run") for solver in comparison.new_solvers]
    left_out += [(grid.label([cell]), why) for why, cells in kinds.items() for cell in cells]
    return [
        Section("", list(_worst(comparison, grid))),
        Section(
            "Changes, worst first", [*_changes(comparison, grid, limit), Text(" ".join(_scope(comparison)), "note")]
        ),
        Section("Over all shared cells", _table(("Solver", "Change in digits", "Time, new / base"), overall, limit)),
        Section("Not compared", _table(("What", "Why"), left_out, limit)),
        Section(
            "Environments", _table(("What differs", "Base", "New"), differences, LONG) or [Text("They are the same.")]
        ),
    ]


def _worst(comparison: Comparison, grid: Grid) -> Iterator[Text]:
    for change in comparison.changes[:1]:
        if change.direction == Direction.WORSE and change.cells and change.measure not in _WHOLE_SOLVER:
            values = f"from {_value(change.measure, change.base)} to {_value(change.measure, change.new)}"
            what = f"{change.solver} goes {values} in {_PLAINLY.get(change.measure, change.measure)}"
            mean = ", on average over the seeds" * (change.measure in MEASURES and change.seed is None)
            yield Text(f"The worst: {what} ({grid.label(change.cells)}){mean}.")
            if gains := _by_solver(comparison, Direction.BETTER):
                yield Text(f"Better: {gains}.")


def write_comparison(comparison: Comparison, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    base, new = (run.path.resolve().name for run in (comparison.base, comparison.new))
    lead = Section("", [Text(headline(comparison), "bad" if comparison.regressed else "good")])
    worst, *rest = sections(comparison, LONG)
    shown = [lead, worst, Section("", [Text(_TERMS, "note")]), *rest]
    title = f"What changed from {base} to {new}?"
    page = render("page.html", title=title, generator="lsqbench compare", sections=shown)
    (folder / PAGE).write_text(page, encoding="utf-8")
    summary = as_markdown(f"lsqbench: {headline(comparison)}", sections(comparison, SHORT))
    (folder / MARKDOWN).write_text(summary, encoding="utf-8")


def _table(header: Sequence[str], rows: Sequence[Sequence[str | Text]], limit: int) -> list[Block]:
    more = [Text(f"These are the first {limit:,} of {len(rows):,}.", "note")] * (len(rows) > limit)
    return [Table(header, rows[:limit], len(header)), *more] if rows else []


def _changes(comparison: Comparison, grid: Grid, limit: int) -> list[Block]:
    changes = comparison.changes
    if not changes:
        return [Text("Nothing changed past the thresholds.")]
    replays = any(change.row is not None for change in changes)
    rows: list[list[str | Text]] = [
        [
            c.solver,
            Text(
                c.direction,
                "bad" if c.direction == Direction.WORSE else "good" if c.direction == Direction.BETTER else "",
            ),
            c.measure,
            _value(c.measure, c.base),
            _value(c.measure, c.new),
            (grid.label(c.cells) if c.cells else "everywhere") + ("" if c.seed is None else f", seed {c.seed}"),
            *["" if c.row is None else f"run.problem({c.row})"] * replays,
        ]
        for c in changes
    ]
    blocks = _table(["Solver", "Verdict", "Measure", "Base", "New", "Where", *["Replay"] * replays], rows, limit)
    causes = {change.solver: without_folders(change.cause) for change in reversed(changes) if change.cause}
    blocks += [Text(f"{solver}: {cause}") for solver, cause in causes.items()]
    if replays:
        line = f"import lsqbench; run = lsqbench.load_run({str(comparison.new.path)!r})"
        blocks += [
            Text("To get a problem that shows a loss, with its .X and .y, run this and then its replay:"),
            Code([line]),
        ]
    return blocks


def _value(measure: str, value: float | tuple[str | float, ...]) -> str:
    if isinstance(value, tuple):
        counts = Counter(each if isinstance(each, str) else f"{each:.0f}" for each in value)
        return listed((label if len(counts) == 1 else f"{label} ×{n}" for label, n in counts.most_common()), most=3)
    if measure == "time":
        return f"{value * 1e3:.3g} ms"
    return size(value) if measure == "memory" else rough(10**-value) if measure == "backward error" else f"{value:.1f}"


def _shift(overall: Overall, is_listed: bool) -> str:
    if overall.is_identical:
        return "identical"
    reading = {True: ", real but below the threshold", False: ", within noise", None: ""}[overall.is_consistent]
    return f"{overall.digits_gained:+.2f}{'' if is_listed else reading}"


def _scope(comparison: Comparison) -> Iterator[str]:
    same, times = comparison.identical_attempts, comparison.times
    bits = "all" if same == comparison.attempts else f"{same:,}"
    yield f"Accuracy was compared on {counted(comparison.attempts, 'attempt')}, {bits} of them on identical input."
    if times.empty:
        yield "No time was compared."
        return
    turns = ", with the two runs taking turns" * bool(times["took_turns"].all())
    yield f"Time was judged on {times['judged'].sum():,} of {len(times):,} pairs of solver and cell{turns}."
    if not times["alike"].all():
        ratios = (times["yardstick"] / times["yardstick_base"])[~times["alike"]].dropna()
        if any(label == "Python" or label.startswith("machine") for label in comparison.differences):
            yield "The machine or its Python was not the same."
        elif len(ratios):
            pace = f"a fixed piece of work took {ratios.median():.2f} times as long"
            yield f"The machine was busy or not the same for the rest: {pace}."
        else:
            yield "A run in format 1 cannot show that the machine was the same."
        yield "`lsqbench versus` times two environments by turns, so that both meet the same machine."
    elif not times["judged"].all():
        yield "One round is too few."
