"""Holds the dialogs for importing data, exporting figures and entering values."""
