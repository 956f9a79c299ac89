"""Converts between plain lists and dicts and the checked structs of a scenario."""

import re
from collections.abc import Mapping
from typing import Any, get_args

import msgspec
import numpy as np

from bayesdec_gui.data.labelled_rows import DateOrder
from bayesdec_gui.model.calibrations.methods import METHODS
from bayesdec_gui.model.calibrations.score_scale import Scale
from bayesdec_gui.model.data_spec import Divisor, ModelName
from bayesdec_gui.model.learning_setup import ESTIMATORS, LearningModel, NamedPrior
from bayesdec_gui.model.likelihoods.families import FAMILIES
from bayesdec_gui.model.likelihoods.kinds import KINDS
from bayesdec_gui.model.rule_options import Rate
from bayesdec_gui.util import checks
from bayesdec_gui.util.checks import ScenarioError


def as_builtins(value: object) -> Any:
    """Return a value as lists, dicts and Python scalars, with any structs and NumPy numbers in it converted."""
    return _as_plain(msgspec.to_builtins(value, enc_hook=lambda number: number.tolist()))


def _as_plain(value: Any, depth: int = 0) -> Any:
    """Return a value with its arrays and tuples as lists, and its mappings as dicts. Structs are left as they are."""
    if type(value) in (float, str) or isinstance(value, msgspec.Struct):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    checks.check_limit(depth, "levels of nesting")
    if isinstance(value, list | tuple):
        if set(map(type, value)) == {float}:  # a large model is mostly such rows
            return list(value)
        return [_as_plain(each, depth + 1) for each in value]
    if isinstance(value, Mapping):
        return {key: _as_plain(each, depth + 1) for key, each in value.items()}
    return value


# The values to suggest when one is invalid, by the key's whole path or else by its last part.
_CHOICES = {
    "family": tuple(FAMILIES),
    "kind": tuple(KINDS),
    "rule": ("cost", "confidence"),
    "method": tuple(METHODS),
    "scale": get_args(Scale),
    "model": get_args(ModelName),
    "learning.model": get_args(LearningModel),
    "estimate": ESTIMATORS,
    "on": get_args(Rate),
    "rule.adjustment.kind": ("prices", "cuts", "listed"),
    "confidence": ("“none”", "a number from 0.5 to below 1"),
    "prior": get_args(NamedPrior),
    "divisor": get_args(Divisor),
    "separator": ("“,”", "“;”", "“|”", "tab", "space"),
    "dates": get_args(DateOrder),
    "decimal": ("“.”", "“,”"),
    "calibration": tuple(METHODS),
}


def converted(value: object, kind: Any, name: str) -> Any:
    """Return a value converted to the type `kind`, and checked.

    If it does not fit, raise a ScenarioError that says where, starting from the key `name`, and lists any choices.
    """
    try:
        return msgspec.convert(_as_plain(value), kind)
    except msgspec.ValidationError as error:
        # msgspec's messages read "<cause> - at `$<path>`", with no path if the fault is in the value as a whole.
        match = re.fullmatch(r"(.*?)(?: - at (?:`key` in )?`\$(.*)`)?", str(error), re.DOTALL)
        assert match
        cause, place = match[1], name + (match[2] or "")
        choices = _CHOICES.get(place) or _CHOICES.get(place.rpartition(".")[2])
        if cause.startswith("Invalid") and choices:
            cause += f"; choose from {', '.join(choices)}"
        raise ScenarioError(f"{place}: {cause}") from None
