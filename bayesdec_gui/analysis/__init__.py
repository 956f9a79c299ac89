"""Keeps one scenario's rule and its cached results, and schedules those that are slow."""
