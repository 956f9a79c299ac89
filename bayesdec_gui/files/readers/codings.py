"""Works out how the columns of a new rule's table are coded: ratings, detection limits, missing codes and NA.

This is done once, when a rule is made. From then on its table and its new cases are read by the saved codings.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import msgspec
import numpy as np
import polars as pl

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.unlabelled import as_in_the_table
from bayesdec_gui.display.codings import coding_sentences
from bayesdec_gui.files.readers.layout import is_number_or_bound
from bayesdec_gui.files.readers.missing_codes import find_codes
from bayesdec_gui.files.readers.numbers import NumberReader, censored_columns, holds_numbers, missing_number_texts
from bayesdec_gui.files.readers.ratings import Ratings, is_no_answer, known_ratings, numbered
from bayesdec_gui.files.readers.table import Table
from bayesdec_gui.model.coding import Coding, numbers_among
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.cells import NO_CATEGORY, clean_label, label_key
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.detection_limits import just_beyond
from bayesdec_gui.util.numerals import exact_text, rounded_outwards

_MOST_RATINGS = _MOST_OTHER_COLUMNS = 100
_UNPLACED = 9.87e98  # stands for a result such as >ULOQ until the column's range is known
_REGIONS = re.compile(r"eu|eur|europe|emea|apac|apj|asia|latam|lac|mena|mea|anz|africa|oceania")
_PLACE_NAME = re.compile(r"region|continent|country|nation|market|territory|\bgeo|\biso")


def _texts(table: Table, position: int) -> list[str]:
    """Return the distinct texts in a column's first rows, without those that are missing whatever the column holds."""
    cells = table.head[str(position)]
    if cells.dtype != pl.String:
        return []
    blanks = {"", *NO_CATEGORY, *map(label_key, table.table_spec.missing or ())}
    texts = map(clean_label, cells.drop_nulls().unique(maintain_order=True).head(_MOST_RATINGS))
    return [text for text in texts if text.casefold() not in blanks]


def stated_order(table: Table, position: int) -> Sequence[str]:
    """Return the order, of those that the user states, that has the most of a column's words, and at least half."""
    if not table.table_spec.order:
        return ()
    words = {label_key(text) for text in _texts(table, position) if not is_number_or_bound(text)}
    best = max(table.table_spec.order, key=lambda order: len(words.intersection(map(label_key, order))))
    shared = words.intersection(map(label_key, best))
    return best if shared and len(shared) >= len(words) / 2 else ()


def ratings_in(table: Table, position: int) -> Ratings:
    """Return a column's ratings: as the user orders them, or as the file does, or by a usual scale. Or else none."""
    if order := stated_order(table, position):
        return numbered(order)
    if labels := table.value_labels.get(position):
        return {
            text: float(x) for text, x in sorted(labels.items(), key=lambda each: each[1]) if not is_no_answer(text)
        }
    cells = table.head[str(position)]
    if cells.cast(pl.Float64, strict=False).null_count() == cells.null_count():
        return {}
    texts = [text for text in _texts(table, position) if not is_no_answer(text)]
    missing = missing_number_texts(table)
    if all(is_number_or_bound(text) or text.casefold() in missing for text in texts):
        return {}
    if len(order := [text for text in table.orders.get(position, ()) if not is_no_answer(text)]) > 1:
        return numbered(order)
    # "None" and "-" are the lowest step of some scales, and a gap in others.
    return known_ratings(texts) or known_ratings([text for text in texts if text.casefold() not in missing])


def na_is_a_place(table: Table, position: int) -> bool:
    """Return whether NA is among a column's values as North America or Namibia, beside other such places."""
    cells = table.head[str(position)]
    if table.table_spec.missing is not None or cells.dtype != pl.String:
        return False
    if table.table_spec.coding(table.names[position]).na_is_a_category:  # as it was in the rows before a refit
        return True
    others = _texts(table, position)
    are_abbreviations = bool(others) and all(re.fullmatch("[A-Z]{2,5}", text) for text in others)
    is_named_so = bool(_PLACE_NAME.search(table.normalised_names[position]))
    spells_it_out = any(text.casefold() in ("north america", "namibia") for text in others)
    has_regions = sum(bool(_REGIONS.fullmatch(text.casefold())) for text in others) >= (1 if is_named_so else 2)
    is_continents = are_abbreviations and "EU" in others
    return not spells_it_out and (has_regions or is_continents or (are_abbreviations and is_named_so))


def _first_coding(table: Table, position: int) -> Coding:
    """Return the coding with which a column of numbers can be read before its values are known."""
    earlier, missing = table.table_spec.coding(table.names[position]), []
    ratings = ratings_in(table, position)
    if not stated_order(table, position) and {*map(label_key, ratings)} <= {label_key(x) for x, _ in earlier.ratings}:
        ratings = dict(earlier.ratings)  # a refit keeps the scale of earlier rows, though these may use only a part
    if labels := table.value_labels.get(position):
        missing = [each for text, x in labels.items() if is_no_answer(text) for each in (text, clean_label(float(x)))]
    elif ratings:
        missing = [text for text in _texts(table, position) if is_no_answer(text) and text not in ratings]
    if table.table_spec.missing is None:  # a refit keeps the codes of earlier rows, though these may have none
        missing += [text for text in earlier.missing if text not in missing]
    return Coding(table.names[position], tuple(missing), tuple(ratings.items()), below=-_UNPLACED, above=_UNPLACED)


def _settled(table: Table, position: int, coding: Coding, values: Floats, may_have_codes: bool) -> tuple[Coding, str]:
    """Return a column's coding, given its values under the first one, and a sentence on any doubtful code."""
    is_below, is_above = values == -_UNPLACED, values == _UNPLACED
    has_unplaced = is_below.any() or is_above.any()
    if has_unplaced:
        values = values[~(is_below | is_above)]
    is_censored = position in censored_columns(table)
    # The result >999 is read as 999.999, which is a code in other files.
    sure, doubtful = (
        find_codes(values[values != just_beyond(999.0, 1.0)] if is_censored else values) if may_have_codes else ([], [])
    )
    stated = table.table_spec.missing
    if stated is not None and (not stated or numbers_among(stated)):  # the user has said which the codes are
        sure, doubtful = [], [*sure, *doubtful] if stated else []
    below = above = None
    if has_unplaced:
        if not len(measured := values[~np.isnan(values) & ~np.isin(values, sure)]):
            raise ScenarioError(f"“{coding.column}” has no measured value to place its other results by")
        low, high = rounded_outwards(just_beyond(float(measured.min()), -1.0), just_beyond(float(measured.max()), 1.0))
        below, above = low if is_below.any() else None, high if is_above.any() else None
    remark = _doubt_on_labelled(table, position, coding, values[~np.isin(values, sure)]) if coding.ratings else ""
    if doubtful and not remark:
        remark = (
            f"In “{coding.column}”, {' and '.join(map(exact_text, doubtful))} may be a code, but is read as a number. "
            "If it marks a missing value, list it as one."
        )
    codes = [text for text, x in coding.ratings if x in sure] + list(map(exact_text, sorted(sure)))
    changes = {"below": below, "above": above, "censored": is_censored}
    ratings = tuple(each for each in coding.ratings if each[1] not in sure)
    return msgspec.structs.replace(coding, ratings=ratings, **changes).also_missing(codes), remark


def _doubt_on_labelled(table: Table, position: int, coding: Coding, values: Floats) -> str:
    """Return a sentence on a labelled value that stands apart from the unlabelled ones, as a scale's ends do not."""
    unlabelled = values[~np.isnan(values) & ~np.isin(values, [number for _, number in coding.ratings])]
    for text, number in reversed(coding.ratings if position in table.value_labels and len(unlabelled) else ()):
        if number in values and not unlabelled.min() - 1 <= number <= unlabelled.max() + 1:
            return (
                f"In “{coding.column}”, {exact_text(number)} has the label “{text}”, but is read as a number. "
                "If it marks a missing value, list it as one."
            )
    return ""


def likely_coding(table: Table, position: int, rows: pl.DataFrame | None = None) -> Coding:
    """Return the coding that some rows, by default the first, suggest for a column of numbers, or else a plain one."""
    try:
        coding = _first_coding(table, position)
        values = NumberReader(table, position, is_measurement=False, coding=coding)(
            table.head if rows is None else rows
        )
        return _settled(table, position, coding, values, may_have_codes=True)[0]
    except ScenarioError:
        return Coding(table.names[position])


def _codes_of_others(table: Table, columns: Collection[int]) -> list[Coding]:
    """Return the missing codes in the first rows of the other columns of numbers, which a loss may come to use."""
    others = (
        j for j in range(min(len(table.names), _MOST_OTHER_COLUMNS)) if j not in columns and holds_numbers(table, j)
    )
    return [Coding(each.column, each.missing) for each in (likely_coding(table, j) for j in others)]


def read_and_find_codings(
    table: Table, columns: Sequence[int], categories: Collection[int], read: Callable[[], Dataset], codes: bool = True
) -> Dataset:
    """Return the rows that `read` gives once the table's spec has the codings of these columns, and remark on those.

    The rows are read a second time only if they turn out to have missing codes, or limits without a number. `codes` is
    false for scores such as logits, in which −9999 is no gap but a floor.
    """

    def adopt(codings: Collection[Coding]) -> None:
        kept = tuple(each for each in (*codings, *of_others) if not each.is_plain)
        table.table_spec = msgspec.structs.replace(table.table_spec, codings=kept)

    numbers = [j for j in columns if j not in categories]
    earlier, of_others = table.table_spec, _codes_of_others(table, columns)
    if earlier.order and not earlier.codings:  # a refit may leave out a column that once had its order
        for order in set(earlier.order) - {stated_order(table, j) for j in numbers}:
            raise ScenarioError(f"no column that is read as numbers holds the ratings “{', '.join(order)}” (order=)")
    codings = {j: _first_coding(table, j) for j in numbers}
    codings |= {j: Coding(table.names[j], na_is_a_category=na_is_a_place(table, j)) for j in categories}
    adopt(codings.values())
    try:
        rows, remarks, is_stale = read(), list[str](), False
        values = as_in_the_table(rows).columns
        for j in numbers:
            first = codings[j]
            codings[j], remark = _settled(table, j, first, values[table.names[j]], codes)
            is_stale |= codings[j].missing != first.missing or (codings[j].below, codings[j].above) != (None, None)
            remarks += filter(None, [remark])
        for j in categories:
            if "na" not in map(label_key, rows.outcomes[table.names[j]]):
                del codings[j]
    except BaseException:
        table.table_spec = earlier
        raise
    adopt(codings.values())
    if is_stale:
        rows = read()
    # The ratings are listed wherever the data are described, since the rule's cuts cannot be read without them.
    assumed = coding_sentences(
        [msgspec.structs.replace(each, ratings=()) for each in codings.values() if not each.is_plain]
    )
    return replace(rows, remarks=(*rows.remarks, *assumed, *remarks))
