"""From a run to report.html and figures/, and to the few lines that a terminal shows."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from lsqbench.analysis.study.focus import Focus, focus_of
from lsqbench.analysis.study.results import read_results
from lsqbench.analysis.study.scoreboard import Scoreboard, scoreboard
from lsqbench.rendering.advice_words import noun
from lsqbench.rendering.answer import answer, brief_answer
from lsqbench.rendering.charts.figures import EXAMPLE, LEAD, save_figures
from lsqbench.rendering.chooser import chooser_data
from lsqbench.rendering.document import Picture, Section
from lsqbench.rendering.example import example_blocks
from lsqbench.rendering.html import render
from lsqbench.rendering.provenance import closing_sections
from lsqbench.rendering.scoreboard import every_problem, scoreboard_blocks
from lsqbench.rendering.verdicts import verdict_blocks
from lsqbench.runs import format
from lsqbench.runs.folder import write_whole
from lsqbench.runs.load import Run

FIGURES = "figures"


class Report:
    def __init__(self, run: Run) -> None:
        self.run, self.results = run, read_results(run)
        self.boards = [(focus, scoreboard(focus)) for focus in map(focus_of, self.results.parts)]

    def write(self) -> Path:
        """Write the page and its figures into the run's folder."""
        run, opening, folded = self.run, [], []
        pictures = save_figures(run, self.results, run.path / FIGURES)
        for (focus, board), lead in zip(self.boards, pictures.pop(LEAD), strict=True):
            opening += _opening(focus, board, lead)
            folded += _details(focus, board)
        for picture in chain(*pictures.values()):
            tables = example_blocks(run.examples) if picture.name == EXAMPLE else []
            folded.append(Section(picture.title, [picture, *tables], folded=True))
        page = render(
            "report.html",
            study=run.manifest.study.name,
            opening=opening,
            chooser=chooser_data(self.results, self.boards[0][0]),
            folded=[*folded, *closing_sections(run, self.results)],
        )
        write_whole(run.path / format.REPORT, page.encode())
        return run.path / format.REPORT

    def brief(self) -> Iterator[Section]:
        for focus, board in self.boards:
            yield Section(focus.part.name, [brief_answer(focus)])
            yield Section("", scoreboard_blocks(focus, board, brief=True))


def _opening(focus: Focus, board: Scoreboard, figure: Picture) -> list[Section]:
    return [
        Section(focus.part.name, [*answer(focus, board), figure]),
        Section(_titled("Scoreboard", focus), scoreboard_blocks(focus, board)),
    ]


def _details(focus: Focus, board: Scoreboard) -> list[Section]:
    table = every_problem(focus, board) if focus.is_named else []
    verdicts = verdict_blocks(board, wide=bool(focus.cells["wide"].any()))
    return [
        Section(_titled(f"Digits and time on each {noun(focus)}", focus), table, folded=True),
        Section(_titled("What the verdicts mean", focus), verdicts, folded=True),
    ]


def _titled(title: str, focus: Focus) -> str:
    return f"{title} ({focus.part.name})" if focus.part.name else title
