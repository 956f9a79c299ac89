"""Reads data tables. These modules load polars, which is slow, so import them only when a table is needed."""
