"""Posteriors, losses, the rule that picks an action, and the regions in which each action is picked."""
