"""The main window with its menus and documents, and the code that starts it."""
