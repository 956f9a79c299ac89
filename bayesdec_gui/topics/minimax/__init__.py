"""The rule to take if the priors are unknown."""
