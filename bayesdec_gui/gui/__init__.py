"""Private. The window: one controller, and views of its analysis."""
