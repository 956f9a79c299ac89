"""Builds the plots of the What if workspace."""
