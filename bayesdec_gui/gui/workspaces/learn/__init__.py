"""Holds the Learn workspace, which estimates parameters from a few cases."""
