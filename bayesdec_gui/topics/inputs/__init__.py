"""What a decision rests on: its tables and its data."""
