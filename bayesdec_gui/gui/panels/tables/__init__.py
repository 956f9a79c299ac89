"""Holds the Qt model and view that show any input table, and the controls around each table."""
