"""Which changes to the inputs would change the decision."""
