"""The worked steps from the priors to the action."""
