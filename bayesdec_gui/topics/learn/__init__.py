"""Computes the Learn workspace's ML, MAP and Bayesian estimates, and puts a chosen one into the scenario."""
