"""Reads a Parquet file."""

from collections.abc import Collection

import polars as pl

from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.io.readers.table import Table, TypedTable


def read(table_spec: TableSpec, wanted: Collection[str]) -> Table:
    """Open a Parquet file as a table. It states its own column names, so `wanted` is not needed."""
    frame = pl.scan_parquet(table_spec.path, glob=False, hive_partitioning=False)
    return TypedTable(table_spec, frame, frame.collect_schema().names())
