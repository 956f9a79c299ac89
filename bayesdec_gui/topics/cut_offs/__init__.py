"""How each possible cut-off on the one number would do."""
