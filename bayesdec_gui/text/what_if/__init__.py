"""Puts the answers of the What if workspace into sentences and tables."""
