"""What a reviewer reads first: the rule, how well it should do, and what was assumed."""
