"""Functions that take a scenario and return a changed copy, or raise ScenarioError."""
