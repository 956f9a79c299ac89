"""How well the rule does: its risk, its rates and its curves."""
