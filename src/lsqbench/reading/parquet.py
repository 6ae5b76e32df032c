"""Parquet files."""

from pathlib import Path

import pyarrow.parquet

from lsqbench.limits import refuse_oversize
from lsqbench.reading.table import Table


def read_parquet(path: Path) -> Table:
    with pyarrow.parquet.ParquetFile(path) as file:
        refuse_oversize(file.metadata.num_rows, len(file.schema_arrow) - 1)
        stored = file.read()
    return Table(stored.column_names, stored.columns, lambda row: f"row {row + 1}", [])
