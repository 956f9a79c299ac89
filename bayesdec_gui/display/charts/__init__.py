"""Describes each plot as plain data, which the window, the image exports and the curve exports all draw from."""
