"""The Learn workspace's lessons, which compare ML, MAP and Bayesian estimates and put one into the tables."""
