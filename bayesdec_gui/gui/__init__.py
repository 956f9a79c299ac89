"""The window: one controller, and views that show its analysis. This is the only package that uses Qt."""
