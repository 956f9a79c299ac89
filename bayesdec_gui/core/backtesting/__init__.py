"""Applies unchanged rules to labelled cases: backtests, comparisons, and what has changed since a rule was made."""
