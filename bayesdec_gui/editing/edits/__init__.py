"""Holds the functions that take a scenario, or a part of one, and return a changed copy or raise ScenarioError."""
