"""Private. What each plot shows, as plain data that the window paints and the files export."""
