"""Models of p(x|C): the families of densities, and the kinds of feature."""
