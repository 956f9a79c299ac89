"""The JSON form of each section of the results."""
