"""What more evidence is worth."""
