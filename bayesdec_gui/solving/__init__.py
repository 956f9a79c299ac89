"""Finds the rule of least risk that keeps some rates within their limits."""
