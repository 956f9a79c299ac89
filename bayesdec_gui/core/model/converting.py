"""Between plain lists and dicts, and the checked structs of a scenario."""

import re
from collections.abc import Mapping
from typing import Any, get_args

import msgspec
import numpy as np

from bayesdec_gui.core.model.data_spec import Divisor, ModelName
from bayesdec_gui.core.model.learning_setup import ESTIMATORS, NamedPrior, Topic
from bayesdec_gui.core.model.likelihoods.families import FAMILIES
from bayesdec_gui.core.model.likelihoods.kinds import KINDS
from bayesdec_gui.core.model.likelihoods.scores import Method, Scale
from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.checks import ScenarioError


def as_builtins(value: object) -> Any:
    """As lists, dicts and Python numbers. An edit may have left one of NumPy's inside a struct."""
    return _plain(msgspec.to_builtins(value, enc_hook=lambda number: number.tolist()))


def _plain(value: Any, depth: int = 0) -> Any:
    if type(value) in (float, str) or isinstance(value, msgspec.Struct):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    checks.check_limit(depth, "levels of nesting")
    if isinstance(value, list | tuple):
        return [_plain(each, depth + 1) for each in value]
    if isinstance(value, Mapping):
        return {key: _plain(each, depth + 1) for key, each in value.items()}
    return value


_CHOICES = {"family": tuple(FAMILIES), "kind": tuple(KINDS), "rule": ("cost", "confidence")}


_CHOICES |= {
    "method": ("isotonic", "logistic", "temperature"),
    "scale": get_args(Scale),
    "model": get_args(ModelName),
    "learning.model": get_args(Topic),
    "estimate": ESTIMATORS,
    "on": ("misses", "false_positives", "action"),
    "prior": get_args(NamedPrior),
    "divisor": get_args(Divisor),
    "separator": ("“,”", "“;”", "“|”", "tab"),
    "decimal": ("“.”", "“,”"),
    "calibration": get_args(Method),
}


def converted(value: object, kind: Any, name: str) -> Any:
    try:
        return msgspec.convert(_plain(value), kind)
    except msgspec.ValidationError as error:
        found = re.fullmatch(r"(.*?)(?: - at (?:`key` in )?`\$(.*)`)?", str(error), re.DOTALL)
        assert found
        cause, place = found[1], name + (found[2] or "")
        if cause.startswith("Invalid") and (choices := _CHOICES.get(place) or _CHOICES.get(place.rpartition(".")[2])):
            cause += f"; choose from {', '.join(choices)}"
        raise ScenarioError(f"{place}: {cause}") from None
