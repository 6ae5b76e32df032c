"""A hunt as a document, and as plain data."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from lsqbench.analysis.hunting.kinds import Failure
from lsqbench.analysis.hunting.search import Hunt
from lsqbench.analysis.hunting.shrinking import READABLE
from lsqbench.rendering.document import Block, Code, Section, Table, Text
from lsqbench.rendering.hunt_code import input_lines, is_built, storage_lines
from lsqbench.rendering.hunt_words import conditions, headline, labels, remedy
from lsqbench.scoring.attempt import LOST, Status
from lsqbench.text import counted, listed

MOST_COEFFICIENTS = 6
UNANSWERED = {Status.FAILED: "raised or gave NaN", Status.TIMEOUT: "hung", Status.CRASHED: "crashed"}


def sections(hunt: Hunt) -> list[Section]:
    failures = [
        Section(f"{place}. {', '.join(labels(failure))} ({_shape(failure)})", list(_failure(failure)))
        for place, failure in enumerate(hunt.failures, 1)
    ]
    closing = [*(() if failures else _tried(hunt)), *_not_counted(hunt)]
    return [Section("", [Text(verdict(hunt))]), *failures, Section("", closing)]


def verdict(hunt: Hunt) -> str:
    brief, count = hunt.brief, len(hunt.failures)
    effort = f"{counted(hunt.tally.problems, f'{brief.dtype} problem')} in {hunt.seconds:.0f} s, seed {brief.seed}"
    stopped = "Interrupted. " * hunt.interrupted
    if not hunt.tally.problems and not count:
        return f"{stopped}No call of {brief.solver.name} has been judged after {hunt.seconds:.0f} s."
    if not count:
        proof = "That is no proof that there is none."
        if hunt.tally.warned > hunt.tally.problems / 2:
            proof += " Most of its answers have too few digits, and pass only because they come with a warning."
        return f"{stopped}No failure of {brief.solver.name} was found ({effort}). {proof}"
    shown = "the smallest input found" if count == 1 else "the smallest input of each, worst first"
    return f"{stopped}{brief.solver.name} fails in {counted(count, 'way')} ({effort}). Here is {shown}."


def _shape(failure: Failure) -> str:
    return "{:,} x {:,}".format(*failure.X.shape)


def _is_shown(failure: Failure) -> bool:
    return is_built(failure) or failure.X.size <= 2 * READABLE


def _failure(failure: Failure) -> Iterator[Block]:
    yield Text(" ".join([headline(failure), *conditions(failure), *remedy(failure)]))
    if _is_shown(failure):
        yield Code([*input_lines(failure), *storage_lines(failure)])
    else:
        yield Text("The input is too long to show; --out and --json have it.")
    if failure.coef is not None and failure.ruling.is_unique and len(failure.exact) <= MOST_COEFFICIENTS:
        shown = f".{int(failure.digits) + 3}g"
        rows = {"    answer": failure.coef, "    exact": failure.exact}
        first, second = ([name, *(format(value, shown) for value in values)] for name, values in rows.items())
        yield Table(first, [second])


def _tried(hunt: Hunt) -> Iterator[Block]:
    tally, brief = hunt.tally, hunt.brief
    if not tally.problems:
        return
    weights = f"{tally.weighted:,} had weights" if hunt.takes_weights else "none had weights, which it does not take"
    yield Text(
        f"The problems had up to {counted(tally.most_rows, 'row')} and up to {counted(tally.most_cols, 'column')}; "
        f"{tally.not_unique:,} had no unique solution, and {weights}. They were drawn from ill-conditioned, collinear, "
        "sparse, whole, repeated, sorted and heavy data, in ordinary and extreme units and in several memory layouts."
    )
    yield Text(
        f"A failure is an answer with fewer than {counted(brief.digits, 'correct digit')} and no warning, where the "
        "data supports at least 3 more; or no answer to a well-posed problem."
    )


def _not_counted(hunt: Hunt) -> Iterator[Block]:
    """Beside failures, only hangs and crashes, which nobody means as a refusal."""
    tally = hunt.tally
    if tally.warned and not hunt.failures:
        short = f"{counted(tally.warned, 'answer')} fell that short"
        yield Text(f"Not counted: {short}, but with a warning, such as: {tally.first_warning}")
    if events := [
        "{} on {:,} (the first was {:,} x {:,})".format(UNANSWERED[status], count, *tally.first_unanswered[status])
        for status, count in tally.unanswered.items()
        if status in LOST or not hunt.failures
    ]:
        yield Text(f"Not counted: of the problems that are ill-posed or have no unique solution, it {listed(events)}.")


def record(hunt: Hunt) -> dict[str, Any]:
    brief, tally = hunt.brief, hunt.tally
    return {
        "verdict": verdict(hunt),
        "solver": brief.solver.name,
        "target_digits": brief.digits,
        "dtype": brief.dtype,
        "seed": brief.seed,
        "seconds": hunt.seconds,
        "interrupted": hunt.interrupted,
        "versions": hunt.environment.packages,
        **vars(tally),
        "unanswered": {status.value: count for status, count in tally.unanswered.items()},
        "first_unanswered": {status.value: list(shape) for status, shape in tally.first_unanswered.items()},
        "failures": [_failure_record(failure) for failure in hunt.failures],
    }


def _failure_record(failure: Failure) -> dict[str, Any]:
    arrays = {name: getattr(failure, name) for name in ("X", "y", "weights", "exact", "coef")}
    if is_built(failure):
        arrays |= dict.fromkeys(("X", "y", "weights"))
    return {
        "kind": labels(failure),
        "causes": list(failure.causes),
        "remedy": failure.remedy and asdict(failure.remedy) | {"code": failure.remedy.code},
        "status": failure.status.value,
        "message": failure.ruling.attempt.message,
        "traceback": failure.ruling.attempt.traceback or None,
        "digits": failure.digits,
        "data_digits": failure.data_digits,
        "fit_digits": failure.fit_digits,
        "norm": failure.ruling.worst.norm,
        "rows": failure.X.shape[0],
        "cols": failure.X.shape[1],
        **{name: None if values is None else np.asarray(values, float).tolist() for name, values in arrays.items()},
        "code": "\n".join([*input_lines(failure), *storage_lines(failure)]),
        "storage": failure.probe.storage or None,
        "earlier": failure.probe.earlier or None,
        "calls": failure.probe.calls,
        "recurs": failure.recurs,
    }
