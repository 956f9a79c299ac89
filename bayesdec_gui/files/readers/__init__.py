"""Reads data tables. All but `formats` load polars, which is slow, so import them only when a table is needed."""
