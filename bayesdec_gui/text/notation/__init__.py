"""Written mathematics: the tree of `core.model.formulas` with more operators, printed as plain text or as LaTeX."""
