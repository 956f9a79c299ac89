"""Builds the plots of the Decide workspace."""
