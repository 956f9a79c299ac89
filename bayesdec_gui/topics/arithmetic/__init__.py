"""How the expected loss and the price of each limit follow from counts, priors and losses."""
