"""Parts a table's rows into groups by one column: by its values, by periods of its dates, or by quartiles."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise

import numpy as np
import polars as pl

from bayesdec_gui.data.labelled_rows import DateOrder, Grouping, Groups, Period
from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.files.readers.codings import likely_coding
from bayesdec_gui.files.readers.dates import (
    DATE,
    DATE_NAME,
    DAY_COUNT,
    are_sas_counts,
    orders_to_choose_from,
    parse_dates,
)
from bayesdec_gui.files.readers.labels import missing_label_texts, natural_order
from bayesdec_gui.files.readers.numbers import NumberReader, holds_numbers
from bayesdec_gui.files.readers.table import ROW, Table
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.cells import clean_label, label_key
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress

MISSING = "(missing)"
MOST_GROUPS = 400
_FEW_VALUES = 24  # dates or numbers that are this few are each a group of their own
_DAYS_FOR_MONTHS = 120  # a longer span is parted by month, and a shorter one by week


def holds_dates(table: Table, position: int, is_said_to: bool = False) -> bool:
    """Guess from its first rows whether a column holds dates, with or without a time of day.

    A number such as 46027 is a count of days only if the column is named like dates, or `is_said_to` hold them.
    """
    cells = table.head[str(position)].drop_nulls().cast(pl.String)
    may_count_days = is_said_to or DATE_NAME.search(table.names[position])
    return cells.str.contains(f"{DATE}|{DAY_COUNT}" if may_count_days else DATE).sum() > len(cells) / 2


def groupings_by_date(table: Table, position: int) -> list[Grouping]:
    """List the ways to part a column of dates: by week and by month, in each order that its first rows leave open."""
    texts = table.head[str(position)].cast(pl.String).str.extract(DATE).drop_nulls().unique().to_list()
    orders: Sequence[DateOrder | None] = [] if table.table_spec.dates else orders_to_choose_from(texts)
    periods: tuple[Period, ...] = "week", "month"
    return [Grouping(table.names[position], period, order) for order in orders or [None] for period in periods]


def read_groups(table: Table, grouping: Grouping, progress: Progress) -> Groups:
    """Return the group of every row. Raises ScenarioError if there would be too many, or a date cannot be read."""
    position = table.position(grouping.column)
    title, key = table.names[position], str(position)
    frame = pl.concat([batch.select(key, ROW) for batch in table.batches(progress)], how="vertical_relaxed")
    cells, has_dates = frame[key], holds_dates(table, position, is_said_to=grouping.period is not None)
    if grouping.period is not None and not has_dates:
        raise ScenarioError(
            f"“{title}” does not hold dates such as 2026-03-31, so it has no {grouping.period}s (period=)"
        )
    if has_dates:
        cells = cells.cast(pl.String)
        cells = cells.str.extract(DATE).fill_null(cells.str.extract(DAY_COUNT)).fill_null(cells)
    values = cells.drop_nulls().unique()
    if len(values) > _FEW_VALUES and not has_dates and holds_numbers(table, position) and not _are_codes(values):
        return _by_quartile(title, NumberReader(table, position, False, likely_coding(table, position, frame))(frame))
    # NA may be North America, so it is a group like any other unless it stands among dates or is listed as missing.
    blanks = "", *(missing_label_texts(table, position) if has_dates or table.table_spec.missing else ())
    if not has_dates and len(values) > 2 * MOST_GROUPS:
        raise _too_many_error(title)
    texts = {value: clean_label(value) for value in values.sort() if label_key(value) not in blanks}
    if has_dates:
        dates = parse_dates(list(texts.values()), title, grouping.dates or table.table_spec.dates)
        if are_sas_counts(list(texts.values())):
            title += " (in SAS's days from 1960)"
        period = grouping.period or _suitable_period(dates)
        texts = {value: _period_name(each, period) for value, each in zip(texts, dates, strict=True)}
        title = title if period == "day" else f"{period} of {title}"
    spellings = {text.casefold(): text for text in reversed(texts.values())}
    names = _in_order(list(spellings.values()))
    if len(names) > MOST_GROUPS:
        raise _too_many_error(title)
    code_of = {name.casefold(): code for code, name in enumerate(names)}
    if not texts:
        return Groups(title, (MISSING,), np.zeros(len(cells), np.int16))
    codes = {value: code_of[text.casefold()] for value, text in texts.items()}
    of_rows = cells.replace_strict(codes, default=len(names), return_dtype=pl.Int16).to_numpy()
    return Groups(title, (*names, MISSING), of_rows, has_dates)


def _too_many_error(title: str) -> ScenarioError:
    return ScenarioError(f"“{title}” would make more than {MOST_GROUPS} groups; choose another column (by=)")


def _are_codes(values: pl.Series) -> bool:
    """Return whether some distinct numbers are 1, 2, 3… or the like, as weeks and branches are."""
    numbers = values.cast(pl.Float64, strict=False).drop_nulls().sort().to_numpy()
    return 0 < len(numbers) <= MOST_GROUPS / 4 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _in_order(names: list[str]) -> list[str]:
    try:
        return sorted(names, key=float)
    except ValueError:
        return natural_order(names)


def _by_quartile(title: str, values: Floats) -> Groups:
    edges = np.unique(np.nanquantile(values, [0.25, 0.5, 0.75], method="higher"))
    texts = list(map(entered_text, edges.tolist()))
    names = f"under {texts[0]}", *(f"{low} to under {high}" for low, high in pairwise(texts)), f"{texts[-1]} or more"
    codes = np.where(np.isnan(values), len(names), np.searchsorted(edges, values, "right"))
    return Groups(f"quartile of {title}", (*names, MISSING), codes.astype(np.int16))


def _suitable_period(dates: Sequence[date]) -> Period:
    if len(set(dates)) <= _FEW_VALUES // 2:
        return "day"
    days = (max(dates) - min(dates)).days
    return "week" if days <= _DAYS_FOR_MONTHS else "month" if days <= 5 * 366 else "year"


def _period_name(day: date, period: Period) -> str:
    """Return the name of the period that a day lies in. The names sort in the order of time."""
    if period == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    if period == "week":
        return f"{day.isocalendar().year}-W{day.isocalendar().week:02}"
    return day.strftime({"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}[period])
