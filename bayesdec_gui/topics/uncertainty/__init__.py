"""How uncertain inputs bear on a decision: each action's chance of being best, credible bands, and what to measure."""
