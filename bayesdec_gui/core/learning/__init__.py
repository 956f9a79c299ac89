"""Estimating from few cases: maximum likelihood, MAP and the whole posterior."""
