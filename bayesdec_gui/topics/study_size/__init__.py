"""How many cases the next study needs."""
