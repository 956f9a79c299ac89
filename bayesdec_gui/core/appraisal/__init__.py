"""How good a rule and its evidence are: curves, rates and intervals, on data or under the model."""
