"""The plots of the Learn workspace."""
