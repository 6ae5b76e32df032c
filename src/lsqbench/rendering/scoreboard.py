"""The scoreboard as a table, for the terminal and the page."""

from collections.abc import Iterator

import pandas as pd

from lsqbench.analysis.study.advice import stretches
from lsqbench.analysis.study.focus import Focus
from lsqbench.analysis.study.results import Results, spread_out
from lsqbench.analysis.study.scoreboard import Scoreboard, Standing
from lsqbench.analysis.study.verdicts import Behaviour
from lsqbench.rendering.advice_words import noun, problem_names
from lsqbench.rendering.document import Banner, Block, Table, Text
from lsqbench.rendering.words import call_text, ratio_text, two_lines, verb, without_folders
from lsqbench.text import counted, duration, percent, tenths

_MOST_COLUMNS = 6


def scoreboard_blocks(focus: Focus, board: Scoreboard, *, brief: bool = False) -> list[Block]:
    """`brief` is for a terminal."""
    part, shown, names = focus.part, [] if focus.is_named else _columns(focus), problem_names(focus)
    judged = not brief and not part.is_of_files
    titles = [names[cell] for cell in shown] or [f"{noun(focus)}s with\n{focus.needed} digits", "median\ndigits"]

    def row(line: Standing) -> list[str | Text]:
        call = "" if brief else call_text(part.calls[line.solver])
        accuracy: list[str | Text] = [_digits(focus, cell, line.solver) for cell in shown]
        return [
            Text("", lead=line.solver, code=call * (call != line.solver)),
            *([line.verdict.behaviour] if judged and line.verdict else []),
            *(accuracy or [f"{line.reached:,} of {len(names):,}", tenths(focus.digits[line.solver].median())]),
            f"{ratio_text(line.time)}×" if line.time else "–",
            Text(percent(line.silent, line.attempts), "bad" if line.silent else ""),
            percent(line.failed, line.attempts),
        ]

    header = ["solver", *["verdict"] * judged, *titles, "time", "silently\nwrong", "no\nanswer"]
    banner = Banner(f"correct digits at {focus.axis}", len(shown)) if shown else None
    table = Table(header, list(map(row, board.lines)), 1 + judged, banner)
    return [table, Text(_note(focus, board, brief), "note", points=list(troubles(part, urgent=True)))]


def _columns(focus: Focus) -> list[int]:
    """The problems to show: first those that the answer speaks of."""
    cells, found = list(focus.picks), stretches(focus)
    turns = [*(stretch.cells[0] for stretch in found[1:]), *(stretch.cells[-1] for stretch in found)]
    return sorted(list(dict.fromkeys([cells[0], *turns, *spread_out(cells, _MOST_COLUMNS)[::-1]]))[:_MOST_COLUMNS])


def _digits(focus: Focus, cell: int, solver: str, suffix: str = "") -> Text:
    digits = focus.digits[solver][cell]
    style = "good" if solver in focus.picks[cell] else "note" if digits < focus.needed else ""
    return Text(tenths(digits) + suffix, style)  # type: ignore[arg-type]


def _note(focus: Focus, board: Scoreboard, brief: bool) -> str:
    time = f"Time is relative to {board.reference}." if board.reference else "Nothing was timed."
    seeds = focus.part.attempts["seed"].nunique()
    draws = counted(seeds, "row order" if focus.part.is_of_files else "random draw")
    shares = "Silently wrong is under 1 digit with no warning. "
    shares += f"The last two columns count all {counted(board.lines[0].attempts, 'solve')} of each, however hard."
    if brief:
        return f"{time} {shares}"
    chance = " With so few, a difference of a digit can be chance." * (seeds < 3)
    is_stable = any(line.verdict and line.verdict.behaviour == Behaviour.BACKWARD_STABLE for line in board.lines)
    stable = " Backward stable means as good as rounding the data allows, which can be no digit." * is_stable
    colours = "" if focus.is_named else f" Green is the solver to use, and grey is short of {focus.needed}."
    return (
        f"Digits are of the worst of {draws}: 16 is perfect, and no answer counts as 0.{chance}{colours} {time} "
        f"{shares} Lower is better in these three.{stable}"
    )


def every_problem(focus: Focus, board: Scoreboard) -> list[Block]:
    """The digits and the time of each solver on each named problem."""
    solvers = [line.solver for line in board.lines]

    def entry(cell: int, solver: str) -> Text:
        seconds = focus.seconds[solver][cell]
        return _digits(focus, cell, solver, f" ({duration(seconds)})" if seconds > 0 else "")

    rows: list[list[str | Text]] = [
        [name, *(entry(cell, solver) for solver in solvers)] for cell, name in problem_names(focus).items()
    ]
    note = f"Green is the solver to use, and grey is short of {focus.needed} digits."
    return [Table([focus.axis, *map(two_lines, solvers)], rows), Text(note, "note")]


def troubles(part: Results, *, urgent: bool) -> Iterator[str]:
    """What the numbers leave out, each with the commonest reason. Urgent is what the reader may have to mend."""
    attempts, cells = part.attempts, part.cells[part.cells["timed"]]
    if not urgent:
        yield from _counted("has no memory figure in", "problem", cells, cells["memory_note"].replace("", None))
        return
    if skipped := [label for label in part.labels.values() if label not in part.solvers]:
        yield f"{verb(skipped, 'take')} no weights."
    # A library's refusal of a hard problem is a result, and the scoreboard has it.
    broken = attempts[attempts["solver"].isin(part.users) | attempts.groupby("solver")["failed"].transform("all")]
    yield from _counted("gave no answer in", "solve", broken, broken["message"].where(broken["failed"]))
    lost = cells["message"].where(cells["lost_when_timed"])
    yield from _counted("answered, and then did not when timed, in", "problem", cells, lost)


def _counted(what: str, unit: str, rows: pd.DataFrame, reasons: pd.Series) -> Iterator[str]:
    for solver, own in reasons.groupby(rows["solver"], sort=False):
        if own.count():
            yield f"{solver} {what} {own.count():,} of {counted(len(own), unit)}: {without_folders(own.mode()[0])}"
