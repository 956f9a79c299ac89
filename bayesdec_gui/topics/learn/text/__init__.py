"""The words of the Learn workspace."""
