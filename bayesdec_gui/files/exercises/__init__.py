"""Writes a sheet of exercises as PDF, HTML, LaTeX, Moodle XML or JSON."""
