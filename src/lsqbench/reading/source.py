"""The bytes and the text of a file, gzipped or not."""

import gzip
from io import BufferedIOBase
from pathlib import Path

from lsqbench.errors import InputError

HEAD_BYTES = 1 << 22


def open_bytes(path: Path) -> BufferedIOBase:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def read_head(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read(HEAD_BYTES)


def read_text(path: Path) -> str:
    """The whole text, without a byte-order mark and with plain line ends."""
    from charset_normalizer import from_bytes

    with open_bytes(path) as file:
        encodings = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
        # No threshold: a table of numbers and symbols does not look like prose.
        found = from_bytes(file.read(), cp_isolation=encodings, threshold=float("inf"))
    # Valid UTF-8 is UTF-8, however few its letters; with NULs it is UTF-16.
    decoded = min(found, key=lambda match: match.encoding != "utf_8" or "\0" in str(match), default=None)
    if decoded is None:
        raise InputError(f"{path.name} is not UTF-8, UTF-16 or Windows-1252 text, nor another known format.")
    return str(decoded).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
