"""Turns what a paper says of a diagnostic test, and what its reader says of a patient, into a scenario."""

import math
from collections.abc import Mapping, Sequence

from bayesdec_gui.model.formulas import typed_number
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import exact_text, round_significant
from bayesdec_gui.util.words import join_words

ENTRIES = {
    "sensitivity": "the sensitivity",
    "specificity": "the specificity",
    "lr_positive": "the likelihood ratio of a positive result (LR+)",
    "lr_negative": "the likelihood ratio of a negative result (LR−)",
    "ill": "the number of patients with the condition",
    "well": "the number of patients without the condition",
    "tp": "the number of true positives",
    "fn": "the number of false negatives",
    "fp": "the number of false positives",
    "tn": "the number of true negatives",
    "pretest": "the pre-test probability",
    "threshold": "the treatment threshold",
    "miss_cost": "the cost of a missed case",
    "needless_cost": "the cost of a needless treatment",
    "price": "the price of the test",
}
"""What each entry is, by its keyword."""

_RATES, _RATIOS = ("sensitivity", "specificity"), ("lr_positive", "lr_negative")
_PATIENTS, _COUNTS, _COSTS = ("ill", "well"), ("tp", "fn", "fp", "tn"), ("miss_cost", "needless_cost")
_RIVALS = (
    (_RATES, _RATIOS),
    ((*_RATES, *_RATIOS, *_PATIENTS), _COUNTS),
    (("threshold",), (*_COSTS, "price")),
)
_SHARES = (*_RATES, "pretest", "threshold")
_Values = Mapping[str, float]


class EntryError(ScenarioError):
    """Says what is wrong with one entry, whose keyword is `key`."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def rivals_of(key: str) -> list[str]:
    """Return the entries that cannot be given together with this one."""
    return [each for pair in _RIVALS for own, other in (pair, pair[::-1]) if key in own for each in other]


def published_scenario(entries: Mapping[str, float | str | None], decimal_comma: bool = False) -> Scenario:
    """Return the scenario of a test, from numbers or typed texts under the keys of `ENTRIES`. None is not given."""
    values = {key: _read(key, entry, decimal_comma) for key, entry in entries.items() if entry is not None}
    for key in values:
        if rival := next((each for each in rivals_of(key) if each in values), None):
            why = "a price needs the two costs, in the same units" if "price" in (key, rival) else "give only one"
            raise EntryError(rival, f"{ENTRIES[key]} cannot go with {ENTRIES[rival]}: {why}")
    table = _table(values)
    (pretest,) = _all_of(values, ["pretest"])
    miss, needless = _costs(values)
    return Scenario(
        title="A published test",
        classes=("ill", "well"),
        priors=(pretest, _rest(pretest)),
        features=(table,),
        actions=("treat", "do not treat"),
        loss=((0.0, miss), (needless, 0.0)),
        positive="ill",
        prices={table.name: values["price"]} if values.get("price") else {},
    )


def _read(key: str, entry: float | str, decimal_comma: bool) -> float:
    """Return an entry as a number, or raise EntryError if it is none or is out of its range."""
    what, text = ENTRIES[key], str(entry).strip()
    try:
        value = typed_number(text, decimal_comma)
    except ScenarioError as error:
        raise EntryError(key, f"{what}: {error}") from None
    is_open = key in ("pretest", "threshold")
    if value < 0:
        raise EntryError(key, f"{what} cannot be negative")
    if key not in _SHARES and "%" in text:
        raise EntryError(key, f"{what} is a plain number, and not a percentage")
    if key in _SHARES and not set(text) & set("%/") and (1 < value <= 100 or (is_open and value == 1)):
        percentage, share = exact_text(value), exact_text(round_significant(value / 100))
        raise EntryError(key, f"{what} is “{text}”: if that is a percentage, type {percentage}% or {share}")
    if key in _SHARES and (value > 1 or (is_open and value in (0, 1))):
        raise EntryError(key, f"{what} must be {'above 0% and below' if is_open else 'from 0% to'} 100%")
    if key in (*_PATIENTS, *_COUNTS) and value != math.floor(value):
        raise EntryError(key, f"{what} must be a whole number")
    if key in (*_PATIENTS, *_COSTS) and value == 0:
        raise EntryError(key, f"{what} must be above 0")
    return value


def _all_of(values: _Values, keys: Sequence[str]) -> list[float]:
    if missing := [key for key in keys if key not in values]:
        raise EntryError(missing[0], f"give {join_words([ENTRIES[key] for key in missing])}")
    return [values[key] for key in keys]


def _rest(share: float) -> float:
    """Return 1 − share, without the noise that would show 1 − 0.95 as 0.05000000000000004."""
    return round(1 - share, 15)


def _table(values: _Values) -> Table:
    """Return the test's table of outcomes, from whichever account of it was given."""
    given = values.keys()
    cases = _all_of(values, _PATIENTS) if given & set(_PATIENTS) else []
    if given & set(_COUNTS):
        tp, fn, fp, tn = _all_of(values, _COUNTS)
        if not all(cases := [tp + fn, fp + tn]):
            raise EntryError("tn" if cases[0] else "tp", "the counts need patients both with and without the condition")
        key, sensitivity, specificity = "tp", tp / cases[0], tn / cases[1]
    elif given & set(_RATIOS):
        key, (sensitivity, specificity) = "lr_positive", _rates_of_ratios(*_all_of(values, _RATIOS))
    elif given & set(_RATES):
        key, (sensitivity, specificity) = "sensitivity", _all_of(values, _RATES)
    else:
        raise EntryError(
            "sensitivity", "give the sensitivity and specificity, the likelihood ratios, or the four counts"
        )
    if sensitivity < _rest(specificity):
        raise EntryError(
            key,
            f"a positive result would be rarer with the condition ({sensitivity:.1%}) than without it "
            f"({1 - specificity:.1%}); check that each number is in its place",
        )
    likelihoods = (sensitivity, _rest(sensitivity)), (_rest(specificity), specificity)
    return Table("test", ("positive", "negative"), likelihoods, tuple(cases))


def _rates_of_ratios(positive: float, negative: float) -> tuple[float, float]:
    """Return the sensitivity and specificity that have these two likelihood ratios."""
    if positive < 1 < negative:
        raise EntryError("lr_positive", "LR+ is the ratio above 1, and LR− the one below it; these look swapped")
    if not negative < 1 < positive:
        raise EntryError(
            "lr_positive" if positive <= 1 else "lr_negative",
            "LR+ must be above 1 and LR− below 1: if one result makes the condition likelier, "
            "the other has to make it less likely",
        )
    return positive * (1 - negative) / (positive - negative), (positive - 1) / (positive - negative)


def _costs(values: _Values) -> list[float]:
    """Return the costs of a missed case and of a needless treatment. A threshold t says that they are as 1 − t to t."""
    if "threshold" in values:
        return [_rest(values["threshold"]), values["threshold"]]
    if not values.keys() & {*_COSTS, "price"}:
        raise EntryError(
            "threshold",
            "give your treatment threshold, which is the probability above which you would treat, "
            "or the costs of a missed case and of a needless treatment",
        )
    return _all_of(values, _COSTS)
