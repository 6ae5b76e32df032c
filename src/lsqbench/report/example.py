"""The opening example in words and numbers: do the solvers agree on a straight line?"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from lsqbench.report.words import rough
from lsqbench.runs.format import Example, ExampleFit
from lsqbench.scoring.metrics import digits
from lsqbench.text import number

AGREEING_DIGITS = 8


@dataclass(frozen=True)
class Comparison:
    example: Example
    text: str
    # The digits that two solvers share; None where one has no answer
    shared: dict[tuple[str, str], float | None]


def compare(example: Example) -> Comparison:
    fits = example.fits
    shared = {(first, second): _shared(fits[first], fits[second]) for first, second in combinations(fits, 2)}
    agreeing = sum(count is not None and count >= AGREEING_DIGITS for count in shared.values())
    if example.offset:
        setting = f"The same points, with {number(example.offset)} added to x."
    else:
        intercept, slope = map(number, example.true)
        setting = (
            f"{len(example.x)} points of y = {intercept} + {slope}x, with noise of standard deviation "
            f"{number(example.noise)} and x from {min(example.x):.0f} to {max(example.x):.0f}."
        )
    text = (
        f"{setting} The cond is {rough(example.cond)}, and the exact fit has intercept {example.exact[0]:.6g} and "
        f"slope {example.exact[1]:.6g}. Pairs of solvers that agree to {AGREEING_DIGITS} digits: "
        f"{agreeing} of {len(shared)}."
    )
    both_ways = shared | {(second, first): count for (first, second), count in shared.items()}
    return Comparison(example, text, both_ways)


def _shared(first: ExampleFit, second: ExampleFit) -> float | None:
    if first.coef is None or second.coef is None:
        return None
    scale = max(np.linalg.norm(first.coef), np.linalg.norm(second.coef)) or 1.0
    return digits(float(np.linalg.norm(np.subtract(first.coef, second.coef)) / scale))
