"""The maps from a classifier's scores to likelihoods. `methods.py` lists them."""
