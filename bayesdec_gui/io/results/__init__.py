"""Converts each section of the results to JSON values, and holds the result objects of the Python API."""
