"""Lists every topic's sections and plots, from which the answer, the reports and the exports are put together."""
