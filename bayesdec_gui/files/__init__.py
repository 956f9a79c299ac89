"""Reads and writes files: scenarios, data tables, exports and reports."""
