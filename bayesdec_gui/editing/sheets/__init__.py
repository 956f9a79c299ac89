"""The editable input tables: what each cell shows, and the scenario that results from typing in it."""
