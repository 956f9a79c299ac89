"""Holds the panels on either side of the workspace, with their editable tables and dialogs."""
