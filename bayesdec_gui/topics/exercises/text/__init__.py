"""The words of an exercise and of its key."""
