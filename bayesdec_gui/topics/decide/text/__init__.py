"""Puts the decision and the rule into words."""
