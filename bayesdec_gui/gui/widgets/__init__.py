"""Provides the theme, the preferences and small controls, none of which knows about the controller."""
