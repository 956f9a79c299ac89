"""Finds the day in the text of a moment, such as 2026-03-01T09:30:00Z."""

import re

MOMENT = (
    r"(?i)(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{1,4}[-/ ]?[a-z]{3,9}[-/ ]?\d{1,4}|[a-z]{3,9} \d\d?,? \d{4})"
    r",?(?: +|[t:])\d\d?:\d\d"
)
"""Matches a date that has a time of day after it, and captures the date."""


def without_time(text: str) -> str:
    """Return the calendar day of a moment as it is written, in its own time zone, and any other text as it is."""
    return match[1] if (match := re.match(MOMENT, text)) else text
