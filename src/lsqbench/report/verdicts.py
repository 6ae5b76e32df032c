"""How each solver behaves, from its errors against perturbation theory.

The bounds are those of Higham, Accuracy and Stability of Numerical Algorithms (2002), chapter 20.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from lsqbench.report.results import Results
from lsqbench.report.words import rough
from lsqbench.text import counted, listed

# The bounds leave out a modest constant: LAPACK's stable solvers come to about 20 times u.
SLACK = 100
# A study tells two behaviours apart only where their bounds are this far apart; float32 allows little more.
CLEAR_GAP = 1500


class Behaviour(StrEnum):
    BACKWARD_STABLE = "backward stable"
    FORWARD_STABLE = "forward stable only"
    NORMAL_EQUATIONS = "like normal equations"
    LESS_ACCURATE = "less accurate than either"
    UNKNOWN = "this study cannot tell"


@dataclass(frozen=True)
class Verdict:
    behaviour: Behaviour
    evidence: str


def verdicts(part: Results) -> dict[str, Verdict]:
    return {solver: _verdict(part.attempts[part.attempts["solver"] == solver]) for solver in part.solvers}


def _verdict(attempts: pd.DataFrame) -> Verdict:
    answers = attempts[~attempts["failed"] & ~attempts["truncated"]]
    # Past the usual cutoffs, truncation by a solver that reports no rank would pass for instability.
    cutoff = np.maximum(np.finfo(float).eps * answers[["rows", "cols"]].max(axis=1), 2 * answers["u"])
    unclear = answers["rank"].isna() & (answers["cond_actual"] * cutoff >= 1)
    if unclear.all():
        behaviour, evidence = Behaviour.UNKNOWN, "No attempt is left to judge."
    else:
        behaviour, evidence = _judge(_against_theory(answers[~unclear]))
    left_out = {
        "with no answer": attempts["failed"].sum(),
        "truncated": attempts["truncated"].sum(),
        "at a cond where truncation would go unseen, as it reports no rank": unclear.sum(),
    }
    if reasons := [f"{count:,} {reason}" for reason, count in left_out.items() if count]:
        evidence += f" Left out of {counted(len(attempts), 'attempt')}: {listed(reasons)}."
    if behaviour == Behaviour.BACKWARD_STABLE and unclear.any():
        worst = _against_theory(answers[unclear])["backward"].max()
        evidence += f" In the last, its median backward error reaches {rough(worst)} u." * bool(worst > SLACK)
    return Verdict(behaviour, evidence)


def _against_theory(answers: pd.DataFrame) -> pd.DataFrame:
    """Each cell's median errors as multiples of their bounds, and what the cell is able to show."""
    stable = answers["stable_bound"]
    normal = np.maximum(answers["normal_bound"], stable)
    # Normal equations do not feel the units of the columns, so the scaled cond says whether they would be exposed.
    cond = answers[["cond_scaled", "cond_actual"]].min(axis=1).where(stable.notna())
    ratios = pd.DataFrame(
        {
            "backward": answers["backward_error"] / answers["u"],
            # A bound of 1 or more bounds nothing.
            "forward": (answers["error"] / stable).where(stable < 1),
            "normal": (answers["error"] / normal).where(normal < 1),
            "cond_rho": cond * answers["rho"],
            "gap": np.minimum(answers["u"] * cond * cond, 1) / stable,
            "wide": answers["wide"].astype(float),
        }
    )
    return ratios.groupby(answers["cell"]).median()


def _judge(cells: pd.DataFrame) -> tuple[Behaviour, str]:
    worst = cells.max()
    backward = f"Its median backward error reaches {rough(worst['backward'])} u"
    forward = f"median error reaches {rough(worst['forward'])} times the stable bound"
    normal = f"{rough(worst['normal'])} times that of normal equations"
    hint = " A wide problem is scored against its solution of minimum norm." * bool(worst["wide"])
    if worst["forward"] > SLACK:
        if worst["normal"] > SLACK:
            return Behaviour.LESS_ACCURATE, f"Its {forward}, and {normal}.{hint}"
        if pd.isna(worst["normal"]):
            return Behaviour.UNKNOWN, (
                f"It is not forward stable: its {forward}. No cell is easy enough to compare it with normal equations."
            )
        comparable = cells.dropna(subset="normal")
        if comparable["forward"].max() <= SLACK and comparable["gap"].max() >= CLEAR_GAP:
            return Behaviour.UNKNOWN, (
                f"It fits no class: it beats normal equations where their bound holds, but beyond that its {forward}."
            )
        return Behaviour.NORMAL_EQUATIONS, f"Its {forward}, but only {normal}."
    if worst["backward"] > SLACK:
        if worst["gap"] >= CLEAR_GAP:
            return Behaviour.FORWARD_STABLE, f"{backward}, but its {forward.replace('reaches', 'is at most')}."
        return Behaviour.UNKNOWN, (
            f"{backward}, so it is not backward stable. No cell tells a forward-stable solver from normal equations."
        )
    passed = f"Its median backward error is at most {rough(worst['backward'])} u"
    if not worst["gap"] >= max(CLEAR_GAP, SLACK * worst["backward"]):
        return Behaviour.UNKNOWN, (
            f"{passed}, but normal equations might pass these cells too. "
            "Cond 1e4 at residual 0, with no column scaling, would expose them."
        )
    if not (worst["wide"] or worst["cond_rho"] >= SLACK):
        return Behaviour.UNKNOWN, (
            f"{passed}, and it is forward stable. To expose a solver that is no more than that "
            "takes a large cond and a large residual together."
        )
    return Behaviour.BACKWARD_STABLE, f"{passed} in {counted(len(cells), 'cell')}."
