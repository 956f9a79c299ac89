"""Reading and writing files: scenarios, data tables, exports and reports."""
