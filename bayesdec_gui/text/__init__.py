"""Puts results into sentences and tables, and renders those as plain text, HTML or LaTeX."""
