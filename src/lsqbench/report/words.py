"""Names, numbers and lists as the report writes them."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from lsqbench.text import listed, number, plain

LABEL_LENGTH = 28
_FOLDERS = re.compile(r"""(?<![\w.<)])(?:[A-Za-z]:\\|/)(?:[^\s/\\'"]+[/\\])+""")
# What reads as one word: a shape, an amount with its unit, a cond or residual, a hyphenated name
_WHOLE = re.compile(r"(\d+ × \d+|\d[\d.]* (?:[kMG]?B|[mµ]?s)\b|(?:cond|residual) [\d.e-]*\d|\b\w+(?:-\w+)+)")


def short_labels(names: Sequence[str]) -> dict[str, str]:
    """A distinct label for each solver: its name without the folders that do not tell it apart."""
    paths = {name: re.split(r"[/\\]", plain(name)) for name in names}

    def shortest(name: str) -> str:
        path = paths[name]
        for depth in range(1, len(path)):
            if not any(other[-depth:] == path[-depth:] for key, other in paths.items() if key != name):
                return "/".join(path[-depth:])
        return plain(name)

    labels = {name: _clipped(shortest(name)) for name in names}
    uses = Counter(labels.values())
    return {
        name: label if uses[label] == 1 else f"{label} #{place}"
        for place, (name, label) in enumerate(labels.items(), 1)
    }


def _clipped(label: str) -> str:
    return label if len(label) <= LABEL_LENGTH else f"{label[:8]}…{label[9 - LABEL_LENGTH :]}"


def without_folders(message: str) -> str:
    """A page gets shared, and a message may name a file on the machine that ran it."""
    return _FOLDERS.sub("…/", plain(message))


def pieces(text: str) -> list[str]:
    """The text in turns: a stretch where a line may break, then one where it may not."""
    return _WHOLE.split(text)


def wrapped(text: str, width: int) -> str:
    glued = _WHOLE.sub(lambda match: match[0].replace(" ", "\N{NO-BREAK SPACE}"), text)
    return textwrap.fill(glued, width, break_on_hyphens=False).replace("\N{NO-BREAK SPACE}", " ")


def verb(subjects: Sequence[str], plural: str) -> str:
    return f"{listed(subjects)} {plural}{'s' if len(subjects) == 1 else ''}"


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else number(value)


def axis_text(axis: str, value: Any) -> str:
    return value if axis in ("shape", "dtype") else f"{axis} {value_text(value)}"


def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def rough(value: float) -> str:
    return number(float(f"{value:.2g}"))


def times(ratio: float) -> str:
    return f"{ratio:.1f}×" if ratio < 100 else f"{rough(ratio)}×"


def percent(count: int, total: int) -> str:
    """Only none is 0% and only all is 100%."""
    if not total:
        return "–"
    share = 100 * count / total
    return "<1%" if 0 < share < 1 else ">99%" if 99 < share < 100 else f"{share:.0f}%"
