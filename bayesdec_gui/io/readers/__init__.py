"""Readers of data tables. They load polars, which is slow, so import them only when a table is needed."""
