"""The icon and the example scenarios."""
