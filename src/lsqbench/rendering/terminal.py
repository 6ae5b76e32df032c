"""A document as plain text."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from rich.cells import cell_len

from lsqbench.rendering.document import Block, Code, Section, Table, Text
from lsqbench.rendering.words import wrapped
from lsqbench.text import plain

WIDTH = 80


def as_text(sections: Iterable[Section], *, titles: bool = True) -> str:
    def lines(section: Section) -> Iterator[str]:
        if titles and section.title:
            yield plain(section.title)
        for block in section.blocks:
            yield from _lines(block)

    return "\n\n".join("\n".join(lines(section)) for section in sections if section.blocks)


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Text():
            yield wrapped(plain(block), WIDTH)
            yield from (f"- {textwrap.indent(wrapped(plain(p), WIDTH - 2), '  ')[2:]}" for p in block.points)
        case Code():
            yield from (f"    {plain(statement)}" for statement in block.statements)
        case Table():
            yield from _table(block)


def _table(table: Table) -> Iterator[str]:
    titles = list(zip_longest(*(title.split("\n")[::-1] for title in table.header), fillvalue=""))
    rows = [list(map(plain, row)) for row in (*reversed(titles), *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if table.banner:  # as wide as its columns, so that it stands over no other
        under = widths[table.words : table.words + table.banner.columns]
        widths[table.words] += max(cell_len(table.banner.title) - sum(under) - 2 * len(under[1:]), 0)
    widths[0] = min(widths[0], max(WIDTH - sum(widths[1:]) - 2 * len(widths[1:]), 15))
    lines = list(_padded(rows, widths, table.words))
    if table.banner:
        # Titles that are numbers would read as a row.
        lines.insert(len(titles), "-" * (sum(widths) + 2 * len(widths[1:])))
        lead = " " * (sum(widths[: table.words]) + 2 * table.words) + plain(table.banner.title)
        # Beside the upper halves of the other titles, where there is room
        fits = len(titles) > 1 and not lines[0][: len(lead) + 2].strip()
        lines[: int(fits)] = [lead + lines[0][len(lead) :] * fits]
    yield from lines


def _padded(rows: list[list[str]], widths: list[int], words: int) -> Iterator[str]:
    for first, *others in rows:
        if cell_len(first) > widths[0]:  # a long name gets its own line, and is never cut
            yield first
            first = ""
        padded = [
            text + " " * (width - cell_len(text)) if column < words else " " * (width - cell_len(text)) + text
            for column, (text, width) in enumerate(zip([first, *others], widths, strict=True))
        ]
        yield "  ".join(padded).rstrip()
