"""Changes a scenario: edits as functions, and the tables whose cells lead to them."""
