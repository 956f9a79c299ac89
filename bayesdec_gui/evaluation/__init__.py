"""Measures of how well a given rule does, under its model or on data."""
