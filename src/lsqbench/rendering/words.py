"""Numbers, cells and lines as the pages and the terminal write them."""

import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from lsqbench.solvers.table import SOLVERS
from lsqbench.text import listed, number, plain, rough

_FOLDERS = re.compile(r"""(?<![\w.<)])(?:[A-Za-z]:\\|/)(?:[^\s/\\'"]+[/\\])+""")
_SINGULARS = {"have": "has", "reach": "reaches"}
# What reads as one word: a shape, an amount with its unit, a cond or residual, a hyphenated name
_WHOLE = re.compile(r"(\d+ × \d+|\d[\d.]* (?:[kMG]?B|[mµ]?s)\b|(?:cond|residual) [\d.e-]*\d|\b\w+(?:-\w+)+)")


def without_folders(message: str) -> str:
    """A page gets shared, and a message may name a file on the machine that ran it."""
    return _FOLDERS.sub("…/", plain(message))


def pieces(text: str) -> list[str]:
    """The text in turns: a stretch where a line may break, then one where it may not."""
    return _WHOLE.split(text)


def wrapped(text: str, width: int) -> str:
    glued = _WHOLE.sub(lambda match: match[0].replace(" ", "\N{NO-BREAK SPACE}"), text)
    lines = textwrap.fill(glued, width, break_on_hyphens=False, break_long_words=False)
    return lines.replace("\N{NO-BREAK SPACE}", " ")


def two_lines(title: object) -> str:
    """For a column's title, such as scipy-solve-pos."""
    return re.sub("([-: ])", "\\1\n", str(title), count=1)


def agreeing(subjects: Sequence[str], plural: str) -> str:
    return _SINGULARS.get(plural, f"{plural}s") if len(subjects) == 1 else plural


def verb(subjects: Sequence[str], plural: str) -> str:
    return f"{listed(subjects, most=5)} {agreeing(subjects, plural)}"


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else "as given" if value == math.inf else number(value)


def cell_text(axes: dict[str, Any]) -> str:
    return ", ".join(v if axis in ("shape", "dtype", "file") else f"{axis} {value_text(v)}" for axis, v in axes.items())


def ratio_text(ratio: float) -> str:
    return f"{ratio:.1f}" if 0.95 <= ratio < 9.95 else rough(ratio)


def call_text(description: str) -> str:
    """A solver as its user would type it, where that is one line; else as the run describes it."""
    for known in SOLVERS.values():
        if known.description == description and known.line and not known.line_with_intercept:
            return known.line.format_map(defaultdict(str, X="X", y="y"))
    return without_folders(description)
