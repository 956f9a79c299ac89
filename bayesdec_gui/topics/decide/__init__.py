"""The decision at the observation, and the rule for every other."""
