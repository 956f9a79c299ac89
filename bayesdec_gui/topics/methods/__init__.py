"""The paragraph that says how a report's figures were found."""
