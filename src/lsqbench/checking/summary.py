"""A result as plain text for a terminal."""

import textwrap
from collections.abc import Iterator

import numpy as np
from rich.cells import cell_len

from lsqbench.checking import wording
from lsqbench.checking.lines import IMPORTS
from lsqbench.checking.result import CheckResult
from lsqbench.checking.tables import Table, certified_table, coefficient_table, solver_table
from lsqbench.text import plain

WIDTH = 80
MOST_COEFFICIENTS = 20  # past this, only half as many are shown


def summary_lines(result: CheckResult) -> Iterator[str]:
    yield from _wrapped(" ".join(wording.verdict(result)))
    yield ""
    for text in (wording.problem(result), *result.notes):
        yield from _wrapped(text, rest="  ")
    yield ""
    yield from _table(solver_table(result))
    yield from _wrapped(wording.legend(result))
    for message in wording.messages(result):
        yield from _wrapped(message, "  ", "    ")
    yield ""
    for finding in result.findings:
        yield from _wrapped(f"Cause, {finding.cause}: {finding.evidence}", rest="  ")
    if not result.findings:
        yield from _wrapped(f"Cause: {wording.no_cause(result)}", rest="  ")
    yield from _wrapped(wording.conditioning(result))
    yield from _remedies(result)
    yield ""
    yield from _coefficients(result)


def _remedies(result: CheckResult) -> Iterator[str]:
    if result.remedies:
        yield ""
    if helpful := [remedy for remedy in result.remedies if remedy.helps]:
        yield f"Remedies, as measured (after {IMPORTS}):"
    for remedy in helpful:
        yield from _wrapped(wording.remedy_effect(remedy), "- ", "  ")
        yield from _code(remedy.code)
    yield from _wrapped(wording.unhelpful(result) or "")


def _code(code: str) -> list[str]:
    """Broken only between statements, so that it still runs when pasted."""
    first, *rest = code.split("; ")
    rows = [f"    {first}"]
    for statement in rest:
        if len(rows[-1]) + len(statement) + 2 <= WIDTH:
            rows[-1] += f"; {statement}"
        else:
            rows.append(f"    {statement}")
    return rows


def _coefficients(result: CheckResult) -> Iterator[str]:
    cols = len(result.names)
    answers = [outcome.coefficient_digits for outcome in result.outcomes if outcome.coefficient_digits is not None]
    least = np.min(answers, axis=0) if answers else np.zeros(cols)
    count = cols if cols <= MOST_COEFFICIENTS else MOST_COEFFICIENTS // 2
    shown = sorted(np.argsort(least, kind="stable")[:count].tolist())
    yield from _table(coefficient_table(result, shown, ".9g"))
    if len(shown) < cols:
        yield f"These are the {count} least accurate of {cols}; the JSON and the HTML have them all."
    if result.zeros[shown].any():
        yield from _wrapped(wording.zeros(result) or "", rest="  ")
    if certified := certified_table(result):
        yield ""
        yield from _table(certified)


def _wrapped(text: str, first: str = "", rest: str = "") -> list[str]:
    return textwrap.wrap(plain(text), WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def _table(table: Table) -> Iterator[str]:
    # A title such as scipy-solve-pos takes two lines.
    titles = [title.replace("-", "-\n", 1).replace(":", ":\n", 1).split("\n", 1) for title in table.header]
    titles = [[part.replace("\n", "") for part in parts] for parts in titles]
    heads = [[parts[0] if len(parts) > 1 else "" for parts in titles], [parts[-1] for parts in titles]]
    rows = [head for head in heads if any(head)] + [[cell.text for cell in row] for row in table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    widths[0] = min(widths[0], max(WIDTH - sum(widths[1:]) - 2 * len(widths[1:]), 15))
    for first, *others in rows:
        if cell_len(first) > widths[0]:  # a long name gets its own line, and is never cut
            yield first
            first = ""
        padded = [
            text + " " * (width - cell_len(text)) if column < table.labels else " " * (width - cell_len(text)) + text
            for column, (text, width) in enumerate(zip([first, *others], widths, strict=True))
        ]
        yield "  ".join(padded).rstrip()
