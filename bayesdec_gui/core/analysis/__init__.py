"""The results for one scenario and its data, each computed when first needed and then cached."""
