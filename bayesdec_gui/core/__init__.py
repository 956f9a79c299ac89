"""The mathematics of Bayesian decisions, which uses neither Qt nor files."""
