"""Labelled rows of data, with no knowledge of scenarios."""
