"""Puts backtests, comparisons, estimated priors and the pinned rule into words."""
