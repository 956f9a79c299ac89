"""Results as sentences and tables, with their plain-text, HTML and LaTeX forms."""
