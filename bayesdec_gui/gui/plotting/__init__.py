"""Draws charts with Qt, on screen and into files."""
