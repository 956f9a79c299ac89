"""A rule's risk and confusion matrix, found exactly, by integration, by sampling or by counting."""
