"""The steps of a decision, in symbols and then in numbers, which the worked steps and the exercise keys share."""
