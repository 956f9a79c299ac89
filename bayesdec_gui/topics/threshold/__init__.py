"""How a threshold of the user's own does, and which costs would justify it."""
