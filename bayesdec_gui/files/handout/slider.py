"""Holds one of a handout's sliders, and finds the round values that it offers."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.numerals import round_significant

Apply = Callable[[Scenario, Value], Scenario]


class Slider(NamedTuple):
    """Holds the label of one varied input, the values on offer, and what setting one does to a scenario."""

    label: str
    values: Sequence[Value]
    start: int
    """The position of the scenario's own value."""
    apply: Apply
    rescaled: Sequence[str] = ()
    """For each value, what becomes of the other probabilities in its sum of 1, if it is part of one."""
    write: Callable[[Value], str] = entered_text


def capitalised(name: str) -> str:
    """Return an input's name as a label. A symbol, such as p(x) or x1, keeps its case."""
    first = name.partition(" ")[0]
    return name[0].upper() + name[1:] if len(first) > 2 and first.replace("'", "").isalpha() else name


def round_values(low: float, high: float, count: int, is_whole: bool) -> list[float]:
    """Return at most `count` round values from `low` to `high`, in equal steps."""
    power = math.floor(math.log10((high - low) / count))
    steps = (float(f"{digit}e{each}") for each in (power, power + 1) for digit in (1, 2, 2.5, 5))
    step = next(each for each in steps if (high - low) / each < count and (not is_whole or each % 1 == 0 or each < 1))
    step = max(step, 1) if is_whole else step
    return [round_significant(i * step) for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def with_own_value(label: str, values: list[float], own: float, apply: Apply) -> Slider:
    """Return a slider over some values and the scenario's own, at which it starts."""
    values = sorted({*values, own})
    return Slider(label, values, values.index(own), apply)
