"""All that a check found. The modules that show it load on first use."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lsqbench.arrays import Array
from lsqbench.checking.causes import Cause, Finding
from lsqbench.checking.outcome import Outcome
from lsqbench.checking.remedies import Remedy

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class CheckResult:
    names: tuple[str, ...]
    rows: int
    dtype: str
    target_digits: float
    rank: int
    exact_coef: Array
    zeros: Array  # marks the coefficients that the data cannot tell from 0
    shares: Array  # ‖coefficient · column‖ / ‖y‖
    data_digits: float
    cond: float
    cond_scaled: float
    residual: float
    smallest_singular_value: float  # of those that are not 0, over the largest
    cutoffs: dict[str, float]
    shuffles: int
    outcomes: tuple[Outcome, ...]
    findings: tuple[Finding, ...]
    remedies: tuple[Remedy, ...]
    target: str = "y"
    notes: tuple[str, ...] = ()
    certified: Array | None = None

    @property
    def causes(self) -> list[str]:
        return [finding.cause.value for finding in self.findings]

    @property
    def is_ill_posed(self) -> bool:
        return Cause.ILL_POSED in self.causes

    @property
    def fastest(self) -> Outcome | None:
        """Of the solvers that keep the target in every coefficient. An ill-posed problem has none."""
        good = [outcome for outcome in self.outcomes if outcome.reaches(self.target_digits)]
        return None if self.is_ill_posed else min(good, key=lambda outcome: outcome.seconds or 0, default=None)

    @property
    def recommended(self) -> str | None:
        return self.fastest.solver if self.fastest else None

    @property
    def exact(self) -> "pd.Series":
        import pandas as pd

        return pd.Series(self.exact_coef, index=list(self.names), name="exact", copy=True)

    @property
    def scores(self) -> "pd.DataFrame":
        """A row for each solver."""
        import pandas as pd

        from lsqbench.checking.record import solver_row

        rows = [{"solver": outcome.solver} | solver_row(outcome) for outcome in self.outcomes]
        return pd.DataFrame(rows).astype({"rank": "float64", "seconds": "float64"})

    @property
    def coefficient_digits(self) -> "pd.DataFrame":
        """Correct digits, with a row for each coefficient and a column for each solver."""
        import pandas as pd

        columns = {outcome.solver: outcome.coefficient_digits for outcome in self.outcomes}
        return pd.DataFrame(columns, index=list(self.names), dtype="float64")

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        from lsqbench.checking.record import record

        return record(self)

    def __repr__(self) -> str:
        from lsqbench.checking.summary import summary_lines

        return "\n".join(summary_lines(self))

    def _repr_html_(self) -> str:
        from lsqbench.checking.page import notebook_html

        return notebook_html(self)
