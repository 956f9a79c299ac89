"""Labelled cases, and the models that are fitted to them."""
