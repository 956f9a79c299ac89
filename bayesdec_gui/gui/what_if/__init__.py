"""The What if workspace."""
