"""Helpers that know nothing of decisions: arrays, checks, typed numbers, caches and optimisers."""
