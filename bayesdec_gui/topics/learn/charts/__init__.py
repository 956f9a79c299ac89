"""Builds the plots of the Learn workspace."""
