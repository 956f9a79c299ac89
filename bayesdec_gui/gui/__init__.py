"""Holds the window, in which views show the analysis of one controller; no other package uses Qt."""
