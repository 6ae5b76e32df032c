"""The rule of "worse" as values that asv can track.

asv compares one number from each commit, by a ratio of 1.1. So a group's value is 1.1 to the power of its digits
lost over its allowance, and the ratio passes 1.1 exactly where the rule says worse. asv cannot pair attempts, so a
cell's worst seed stands for its single attempts.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from lsqbench.analysis.comparing.rule import allowance, counted_digits, kept_digits
from lsqbench.problems.cell import Cell
from lsqbench.scoring.metrics import MAX_DIGITS, MEASURES
from lsqbench.study.grid import Group

ASV_FACTOR = 1.1


def tracked_values(rows: Sequence[dict[str, Any]], groups: Sequence[Group], seeds: int) -> dict[tuple[str, ...], float]:
    """By solver, measure and group. NaN, which asv passes over, where an attempt has nothing to measure."""
    numbers = {cell: number for number, cell in enumerate(dict.fromkeys(map(Cell.of, rows)))}
    attempts = pd.DataFrame(rows).assign(cell=[numbers[Cell.of(row)] for row in rows])
    kept = counted_digits(kept_digits(attempts), attempts)
    values: dict[tuple[str, ...], float] = {}
    for group in groups:
        inside = attempts["cell"].isin([numbers[cell] for cell in group.cells if cell in numbers])
        for solver, own in kept[inside].groupby(attempts["solver"]):
            digits = own.min(skipna=False) if group.worst_seed else own.mean(skipna=False)
            for measure in MEASURES:
                allowed = allowance(1 if group.worst_seed else len(own), seeds, measure)
                values[str(solver), measure, group.label] = ASV_FACTOR ** float(
                    (MAX_DIGITS - digits[measure]) / allowed
                )
    return values
