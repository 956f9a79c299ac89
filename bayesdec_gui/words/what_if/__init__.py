"""The answers of the What if workspace."""
