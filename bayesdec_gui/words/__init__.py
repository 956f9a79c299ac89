"""Private. Results as sentences and tables, for the window and the command line alike."""
