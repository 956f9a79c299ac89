"""Holds what the user states: the scenario, its likelihoods, and where its data are."""
