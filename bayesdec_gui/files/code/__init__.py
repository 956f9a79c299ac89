"""Exports a decision rule as JSON, a Python function or an SQL expression.

The user's names reach the generated code only quoted and escaped, or reduced to plain identifiers.
"""
