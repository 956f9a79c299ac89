"""The charts of the Learn workspace."""
