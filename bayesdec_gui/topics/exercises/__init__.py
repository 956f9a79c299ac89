"""Variants of a scenario with round numbers, and the answers that students are asked for."""
