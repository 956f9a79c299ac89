"""Reads dates as people, SAS and spreadsheets write them, and refuses where their order would be a guess."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

from bayesdec_gui.data.labelled_rows import DateOrder
from bayesdec_gui.util.checks import ScenarioError

_MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_MONTH = f"(?i:(?:{'|'.join(_MONTHS)})[a-z]*)"
_FORMS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)",
    r"(?:19|20)\d\d[01]\d[0-3]\d",
    rf"\d\d?[-/ ]?{_MONTH}[-/ ]?(?:\d{{4}}|\d\d)",
    rf"{_MONTH} \d\d?,? \d{{4}}",
    rf"\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?",
)
DATE = rf"^\s*({'|'.join(_FORMS)})(?:$|[ T:])"
"""Matches a date with or without a time of day, and captures the date."""
MOMENT = rf"^\s*({'|'.join(_FORMS)}),?[ T:]\s*\d\d?:\d\d"
"""Matches a date that has a time of day, and captures the date."""
DAY_COUNT = r"^\s*([1-6]\d{4})(?:[.,]\d*)?\s*$"
"""Matches a count of days as Excel or SAS keeps it, and captures the whole days."""
DATE_NAME = re.compile(r"(?i)(?:\b|_)(?:date|datetime|datum|timestamp|dob)(?:\b|_)|(?-i:[a-z]Date)")

_EXCEL_ZERO, _SAS_ZERO = date(1899, 12, 30), date(1960, 1, 1)
_FIRST_EXCEL_COUNT = 29221  # 1980 in Excel, and 2040 in SAS
_ORDERS: tuple[DateOrder, ...] = "dmy", "mdy", "ymd"


def are_sas_counts(texts: Sequence[str]) -> bool:
    """Return whether a column's counts of days are SAS's, which Excel would all put before 1980."""
    counts = [int(text) for text in texts if re.match(DAY_COUNT, text)]
    return 0 < len(counts) == len(texts) and max(counts) < _FIRST_EXCEL_COUNT


def parse_dates(texts: Sequence[str], title: str, order: DateOrder | None) -> list[date]:
    """Read a column's distinct dates. `order` is that of those such as 26/03/05, if the user has stated it."""
    zero = _SAS_ZERO if are_sas_counts(texts) else _EXCEL_ZERO
    dates, unordered = {}, {}
    for text in texts:
        if re.match(DAY_COUNT, text):
            dates[text] = zero + timedelta(int(text))
        elif not re.match(DATE, text):
            raise ScenarioError(
                f"“{text[:40]}” in “{title}” is not a date; correct it, or list it as missing (missing=)"
            )
        elif parts := _year_month_day(text):
            dates |= _in_order({text: parts}, "ymd", title)
        else:
            unordered[text] = re.split("[-/.]", text)
    if unordered:
        dates |= _in_order(unordered, order or _only_order(unordered, title), title)
    return [dates[text] for text in texts]


def _year_month_day(text: str) -> list[str]:
    """Return a date's year, month and day, or nothing if its form does not show which is which."""
    if text.isdecimal():
        return [text[:4], text[4:6], text[6:]]
    numbers = re.findall(r"\d+", text)
    if month := re.search(_MONTH, text):
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return [year, str(1 + _MONTHS.index(month[0][:3].lower())), day]
    return numbers if len(numbers[0]) == 4 else []


def _in_order(parts: dict[str, list[str]], order: DateOrder, title: str) -> dict[str, date]:
    dates = {}
    for text, numbers in parts.items():
        year, month, day = (int(numbers[order.index(letter)]) for letter in "ymd")
        if year < 100:  # as POSIX reads two digits
            year += 1900 if year >= 69 else 2000
        try:
            dates[text] = date(year, month, day)
        except ValueError:
            raise ScenarioError(f"“{text}” in “{title}” is not a date in the order that the others have") from None
    return dates


def orders_to_choose_from(texts: Sequence[str]) -> list[DateOrder]:
    """Return the orders in which some dates could be read, if that leaves a doubt, and otherwise nothing."""
    parts = {text: re.split("[-/.]", text) for text in texts if not _year_month_day(text)}
    return list(readings) if parts and len(readings := _readings(parts)) > 1 else []


def _readings(parts: dict[str, list[str]]) -> dict[DateOrder, dict[str, date]]:
    """Return the dates in each order that could be meant. Orders that give the same dates count as one."""
    readings = {}
    for order in _ORDERS:
        with suppress(ScenarioError):
            readings[order] = _in_order(parts, order, "")
    firsts, lasts = ([int(each[i]) for each in parts.values()] for i in (0, 2))
    if "dmy" in readings and all("." in text for text in parts):
        readings.pop("mdy", None)
    # Days spread over the month while years stay close. Monthly figures are the exception, dated its start or end.
    are_monthly = max(lasts) <= 5 or all((each + timedelta(1)).day == 1 for each in readings.get("ymd", {}).values())
    if len(readings) > 1 and max(firsts) - min(firsts) >= 10 and max(lasts) - min(lasts) <= 5 and not are_monthly:
        readings.pop("ymd", None)
    orders = {tuple(dates.values()): order for order, dates in reversed(readings.items())}
    return {order: dates for order, dates in readings.items() if order in orders.values()}


def _only_order(parts: dict[str, list[str]], title: str) -> DateOrder:
    """Return the one order in which all these are dates, or raise ScenarioError."""
    if len(readings := _readings(parts)) < 2:
        # If there is none, reading them in the likeliest order names the date at fault.
        return next(iter(readings), "mdy" if any(int(each[1]) > 12 for each in parts.values()) else "dmy")
    text = next(text for text in parts if len({each[text] for each in readings.values()}) > 1)
    doubt = "whether the year comes first or last" if "ymd" in readings else "whether the day or the month comes first"
    choices = " or ".join(dict.fromkeys(str(each[text]) for each in readings.values()))
    raise ScenarioError(
        f"nothing in “{title}” shows {doubt}, so “{text}” could be {choices}; "
        "state their order (dates=), or write them like 2026-03-31"
    )
