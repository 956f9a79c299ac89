"""Holds the What if workspace, which answers one question about the scenario at a time."""
