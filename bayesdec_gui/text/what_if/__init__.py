"""The answers of the What if workspace, as sentences and tables."""
