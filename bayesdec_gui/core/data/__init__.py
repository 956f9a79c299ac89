"""Labelled rows and sorted scores, with no knowledge of scenarios."""
