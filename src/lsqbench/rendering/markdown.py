"""A document as Markdown, for a pull request."""

import re
from collections.abc import Iterable

from lsqbench.rendering.document import Block, Code, Section, Table, Text
from lsqbench.text import plain


def as_markdown(title: str, sections: Iterable[Section]) -> str:
    parts = [f"## {_escaped(title)}"]
    for section in (section for section in sections if section.blocks):
        parts += [f"### {_escaped(section.title)}"] * bool(section.title) + list(map(_block, section.blocks))
    return "\n\n".join(parts) + "\n"


def _block(block: Block) -> str:
    match block:
        case Text():
            return "\n".join([_escaped(block), *(f"- {_escaped(point)}" for point in block.points)])
        case Code():
            return "\n".join(f"    {plain(statement)}" for statement in block.statements)
        case Table():
            rows = [block.header, ["---"] * len(block.header), *block.rows]
            return "\n".join(f"| {' | '.join(map(_escaped, row))} |" for row in rows)
    return ""


def _escaped(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$@#!])", r"\\\1", plain(text))
