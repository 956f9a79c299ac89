"""Which tests to order, in which order, before acting."""
