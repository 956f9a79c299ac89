"""Holds the tabs in the middle of the window: Decide, Evaluate, What if, Learn and Worked steps."""
