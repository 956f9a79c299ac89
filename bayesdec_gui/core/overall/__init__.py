"""How a rule does over all cases: exactly, by integration or by sampling."""
