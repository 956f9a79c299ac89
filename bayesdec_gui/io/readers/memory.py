"""Reads columns that a Python program hands over."""

from typing import Any

import numpy as np
import polars as pl

from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.io.readers.table import Table, TypedTable


def table_of(columns: Any, table_spec: TableSpec) -> Table:
    """Make a table from a dict of columns, or from a pandas or polars DataFrame."""
    if isinstance(columns, pl.DataFrame):
        return TypedTable(table_spec, columns.lazy(), columns.columns)
    if not hasattr(columns, "items"):
        raise ScenarioError(f"data must be a path, a dict of columns or a DataFrame, not {type(columns).__name__}")
    series = {}
    for name in columns:
        values = np.asarray(columns[name], dtype=None if hasattr(columns[name], "dtype") else object)
        if values.ndim != 1:
            raise ScenarioError(f"the column “{name}” must have one dimension, not {values.ndim}")
        if values.dtype.kind == "O":
            values = np.array(["" if _is_missing(value) else _value_text(value) for value in values.tolist()], str)
        elif values.dtype.kind in "bSMm":  # Booleans, bytes, dates and durations
            values = values.astype(str)
        series[str(name)] = pl.Series(values)
    if len({len(each) for each in series.values()}) != 1:
        lengths = ", ".join(f"“{name}” has {len(each)}" for name, each in series.items())
        raise ScenarioError(f"the columns differ in length: {lengths}" if lengths else "there are no columns")
    return TypedTable(table_spec, pl.LazyFrame(series), list(series))


def _is_missing(value: object) -> bool:
    """Return whether a value is None, NaN, or pandas' NA or NaT, without importing pandas."""
    return value is None or str(value) in ("<NA>", "NaT") or (isinstance(value, float) and value != value)


def _value_text(value: object) -> str:
    return exact_text(value) if isinstance(value, float) else str(value)
