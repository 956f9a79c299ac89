"""Holds the main window with its menus and file commands, and the code that starts it."""
