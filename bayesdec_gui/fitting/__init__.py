"""Estimation of likelihoods and calibrations from labelled rows."""
