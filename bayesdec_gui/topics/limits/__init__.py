"""How the rule stands against its limits, and what they cost."""
