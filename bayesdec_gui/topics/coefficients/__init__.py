"""The odds ratios of a logistic model."""
