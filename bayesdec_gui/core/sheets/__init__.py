"""What each table holds, and the scenario that an entry makes of it."""
