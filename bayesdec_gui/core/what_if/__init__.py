"""Answers questions about variants of a scenario: sensitivity, minimax, rate limits and the value of information."""
