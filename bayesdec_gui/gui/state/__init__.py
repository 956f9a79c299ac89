"""Holds the scenario being edited, runs its slow work in the background, and gives views their base classes."""
