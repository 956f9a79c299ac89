"""How firm a decision is, other criteria for it, and what more evidence is worth."""
