"""The charts of the What if workspace."""
