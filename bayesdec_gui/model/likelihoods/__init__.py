"""Holds the models of p(x|C): families of distributions, and the kinds of feature built from them."""
