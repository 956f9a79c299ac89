"""The plots of the What if workspace."""
