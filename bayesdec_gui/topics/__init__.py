"""Holds a folder for each question that the program answers, with its result, its text and its charts."""
