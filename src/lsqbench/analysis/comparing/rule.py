"""The one definition of "worse" in accuracy, which `compare` and the asv suite share.

A group of attempts is worse when, on the same problems, it keeps fewer digits on average by its allowance. Nothing is
estimated from the new attempts, so failures cannot widen the margin that is meant to catch them.
"""

import math

import numpy as np
import pandas as pd

from lsqbench.arrays import UNIT_ROUNDOFF
from lsqbench.scoring.metrics import MEASURES

# Another BLAS or another order of summation shifts a solver by up to this, however many problems confirm it.
SYSTEMATIC = 0.5
# As in Bernstein's inequality, chance has a part that shrinks with the root of the number of attempts, and one for
# rare outliers that shrinks with the number. Reordering moves single attempts by 3.2 digits; these allow one 4.
CHANCE, OUTLIER = 2.5, 1.0
# An error is 10^d times smaller than usual about once in 10^d attempts. Luck counts for one digit, and is no
# explanation from six.
LUCK = (1.0, 6.0)
# Luck is told by a cell's median. Where that cannot be done, a single attempt must fall by more than luck gives.
PAST_LUCK = 5.0
LEAST_SEEDS = 3
# No stable method in working precision gets this many digits more than cond leaves, or than half of all, whichever is
# more. Only refinement does, and rounding decides whether it takes one more step of several digits.
PAST_STABLE = 2.0


def allowance(attempts: int, seeds: int = LEAST_SEEDS, measure: str = MEASURES[0]) -> float:
    """In digits, for a group of so many attempts from cells of so many seeds."""
    # The worst coefficient is small in some seeds and not in others, so the median says little about any one.
    has_median = seeds >= LEAST_SEEDS and measure != MEASURES[1]
    if not has_median and attempts < LEAST_SEEDS:
        return PAST_LUCK
    return SYSTEMATIC + CHANCE / math.sqrt(attempts) + OUTLIER / attempts


def kept_digits(attempts: pd.DataFrame) -> pd.DataFrame:
    """Each measure as digits, less luck. No answer has no digits, and no backward error."""
    roundoff = attempts["dtype"].map(UNIT_ROUNDOFF).astype(float)
    backward = -np.log10(attempts["backward_error"].clip(lower=roundoff, upper=1))
    columns = attempts["digits"].fillna(0), attempts["digits_worst"].fillna(0), backward
    kept = pd.DataFrame(dict(zip(MEASURES, columns, strict=True)))
    medians = kept.groupby([attempts["solver"], attempts["cell"]]).transform("median")
    offsets = kept - medians
    by_luck = (offsets.abs() > LUCK[0]) & (offsets.abs() < LUCK[1])
    # Bad luck is rare. But an answer with no digit has a length by chance, and its backward error is relative to that.
    either_way = pd.DataFrame(False, kept.index, kept.columns).assign(**{MEASURES[2]: kept[MEASURES[0]] < 1})
    return kept.mask(by_luck & ((offsets > 0) | either_way), medians + offsets.clip(-LUCK[0], LUCK[0]))


def counted_digits(kept: pd.DataFrame, attempts: pd.DataFrame) -> pd.DataFrame:
    """Those that only refinement gets count as half of their cell's midrange.

    So a step that one or two seeds lose moves a cell by a quarter of it, and one that most lose by half.
    """
    all_digits = -np.log10(attempts["dtype"].map(UNIT_ROUNDOFF).astype(float))
    cond = attempts["cond_scaled"].where(np.isfinite(attempts["cond_scaled"]), 1)
    stable = np.maximum(all_digits - np.log10(cond) + PAST_STABLE, all_digits / 2)
    refined = kept[list(MEASURES[:2])].sub(stable, axis=0).clip(lower=0)
    seeds = refined.groupby([attempts["solver"], attempts["cell"]])
    midrange = (seeds.transform("min") + seeds.transform("max")) / 2
    return kept.sub(refined - midrange.where(refined > 0, 0) / 2, fill_value=0)[kept.columns]
