"""The dialogs for importing data, exporting figures and entering values."""
