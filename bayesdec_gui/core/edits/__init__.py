"""Changes to a scenario. Each returns a new one, or raises ScenarioError."""
