"""The controller that holds the scenario, the background work that it starts, and the base classes of views."""
