"""What one test does to the probability of a condition, and when it is worth doing."""
