"""Which of several rules does better on the same cases."""
