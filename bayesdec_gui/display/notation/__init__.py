"""Written mathematics: the tree of `model.formulas` with more operators, printed as plain text or as LaTeX."""
