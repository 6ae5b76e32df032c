"""The report's opening example: a line that every solver fits, then the same line far from the origin."""

import numpy as np

from lsqbench.regression import design_matrix
from lsqbench.runs.format import Example, ExampleFit
from lsqbench.scoring.attempt import attempt
from lsqbench.scoring.metrics import score
from lsqbench.scoring.reference import Reference
from lsqbench.solvers.table import SOLVERS, THE_FOUR

POINTS, INTERCEPT, SLOPE, NOISE = 100, 1.0, 2.0, 2.0
OFFSETS = (0.0, 3e7)


def fit_examples(held: object) -> list[Example]:
    """For `Sandbox.call`."""
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, POINTS)
    y = INTERCEPT + SLOPE * x + rng.normal(0, NOISE, POINTS)
    examples = []
    for offset in OFFSETS:
        reference = Reference(design_matrix(x + offset), y)
        examples.append(
            Example(
                offset,
                NOISE,
                (x + offset).tolist(),
                y.tolist(),
                true=[INTERCEPT - SLOPE * offset, SLOPE],
                exact=reference.exact.coef.tolist(),
                cond=reference.conds[0],
                fits={name: _fit(reference, name) for name in THE_FOUR},
            )
        )
    return examples


def _fit(reference: Reference, solver: str) -> ExampleFit:
    result = attempt(SOLVERS[solver].function, reference.X, reference.y)
    if result.coef is None:
        return ExampleFit(result.status)
    scored = score(reference, result)
    return ExampleFit(result.status, result.coef.tolist(), result.rank, scored.digits, scored.rss, scored.cost)
