"""Puts into words how well the rule does."""
