"""What the user states for learning: the cases, the model and the prior."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, Self

import msgspec
import numpy as np

from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.arrays import SEED, Floats, Ints
from bayesdec_gui.core.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.core.util.numerals import exact_text

Topic = Literal["proportion", "normal", "normal-known-sd", "poisson", "linear", "logistic"]
Estimator = Literal["ml", "map", "predictive"]
NamedPrior = Literal["flat", "jeffreys", "ridge", "gaussian", "angle"]
Prior = NamedPrior | Matrix
"""By name, or as the conjugate prior's parameters: one row for every class, or a row for each."""
Cell = float | str

ESTIMATORS: tuple[Estimator, ...] = ("ml", "map", "predictive")
MOST_CASES = 10_000
STEPS = checks.Domain("a whole number from 30 to 100,000", 30, 100_000, whole=True)
USUAL_STEPS = 1500
SEEDS = checks.Domain("a whole number from 0 to 999,999,999", 0, 999_999_999, whole=True)
_MOST_COLUMNS = 50
_OPPOSITES = (("1", "0"), ("heads", "tails"), ("h", "t"), ("yes", "no"), ("true", "false"), ("positive", "negative"))


def opposites(seen: Iterable[str]) -> tuple[str, ...]:
    """The usual pair that holds these values, with its "yes" first; or nothing."""
    spellings = (tuple(map(case, pair)) for pair in _OPPOSITES for case in (str.lower, str.title, str.upper))
    return next((pair for pair in spellings if set(seen) <= set(pair)), ())


def default_prior(model: str) -> NamedPrior:
    """A flat prior on a normal class would need four cases before it could predict."""
    return "ridge" if model in ("linear", "logistic") else "jeffreys" if model == "normal" else "flat"


class Learning(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True, cache_hash=True):
    model: Topic
    columns: tuple[str, ...]
    cases: tuple[tuple[Cell, ...], ...]
    label: str | None = None
    """The column of true classes."""
    column: str | None = None
    """The one to learn about; by default the first that suits the model, or for a line the last."""
    classes: tuple[str, ...] = ()
    outcomes: tuple[str, ...] = ()
    """These two fix an order, and may name some that no case shows."""
    first: int | None = None
    prior: Prior | None = None
    width: float = 1.0
    sd: Row = ()
    """The known sd of each normal class, or of a line's noise."""
    keep_priors: bool = False
    seed: int = SEED
    steps: int = USUAL_STEPS

    def __post_init__(self) -> None:
        checks.check_names(self.columns, "columns")
        if len(self.cases) > MOST_CASES or len(self.columns) > _MOST_COLUMNS:
            raise ScenarioError(f"learning takes at most {MOST_CASES:,} cases of {_MOST_COLUMNS} columns")
        for key, name in (("label", self.label), ("column", self.column)):
            if name not in (None, *self.columns):
                raise ScenarioError(f"the {key} “{name}” is not one of the columns")
        if not set(map(len, self.cases)) <= {len(self.columns)}:
            for number, case in enumerate(self.cases, start=1):
                checks.check_count(case, self.columns, f"values in case {number}", "column")
        if self.first is not None:
            checks.NON_NEGATIVE.check(self.first, "first")
        for sd in self.sd:
            checks.POSITIVE.check(sd, "the known sd")
        checks.POSITIVE.check(self.width, "the prior's width")
        SEEDS.check(self.seed, "the seed")
        STEPS.check(self.steps, "the number of steps")

    def changed(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def with_columns_named(self, new: Mapping[str, str]) -> Self:
        """Unless that would give two columns one name."""
        columns = tuple(new.get(name, name) for name in self.columns)
        label, column = (name and new.get(name, name) for name in (self.label, self.column))
        return self.changed(columns=columns, label=label, column=column) if len({*columns}) == len(columns) else self

    def with_values_named(self, name: str, new: Mapping[str, str]) -> Self:
        """If the column holds only those."""
        if name not in self.columns or not set(self.texts(name)) <= new.keys():
            return self
        j, values = self.columns.index(name), map(new.__getitem__, self.texts(name))
        cases = tuple((*case[:j], value, *case[j + 1 :]) for case, value in zip(self.cases, values, strict=True))
        learnt = self.column or next((each for each in self.columns if each != self.label), name)
        keys = ["classes"] * (name == self.label) + ["outcomes"] * (name == learnt)
        return self.changed(cases=cases, **{key: tuple(new.get(n, n) for n in getattr(self, key)) for key in keys})

    def with_classes_named(self, new: Mapping[str, str]) -> Self:
        unlabelled = self.column or self.columns[0] if self.model == "proportion" else ""
        return self.with_values_named(self.label or unlabelled, new)

    def without_class(self, name: str) -> Self:
        if self.label is None or name not in (classes := self.coded(self.label, self.classes)[0]):
            return self
        cases = tuple(case for case, label in zip(self.cases, self.texts(self.label), strict=True) if label != name)

        def others(rows: Any) -> Any:
            per_class = isinstance(rows, tuple) and len(rows) == len(classes)
            return tuple(row for row, each in zip(rows, classes, strict=True) if each != name) if per_class else rows

        return self.changed(cases=cases, classes=others(classes), prior=others(self.prior), sd=others(self.sd))

    @property
    def used(self) -> int:
        return len(self.cases) if self.first is None else min(self.first, len(self.cases))

    @property
    def is_regression(self) -> bool:
        return self.model in ("linear", "logistic")

    @cached_property
    def _cells(self) -> dict[str, tuple[Cell, ...]]:
        return dict(zip(self.columns, list(zip(*self.cases, strict=True)) or [()] * len(self.columns), strict=True))

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """The columns that hold nothing else, less the label."""
        found = {
            name: np.array(cells, float)
            for name, cells in self._cells.items()
            if name != self.label and str not in set(map(type, cells))
        }
        for name, values in found.items():
            for case in np.flatnonzero(~(np.abs(values) <= checks.LARGEST))[:1]:
                checks.REAL.check(values[case], f"“{name}” in case {case + 1}")
        return found

    def texts(self, name: str) -> list[str]:
        return [cell if isinstance(cell, str) else exact_text(cell) for cell in self._cells[name]]

    def coded(self, name: str, stated: Iterable[str]) -> tuple[tuple[str, ...], Ints]:
        """The stated values and then any others, and each case's position among them. Their order plays no part."""
        seen = set(texts := self.texts(name))
        others = [text for text in opposites(seen) if text in seen] or sorted(
            seen, key=lambda text: (len(text) * text.isdigit(), text)
        )
        positions = {text: i for i, text in enumerate(dict.fromkeys([*stated, *others]))}
        if positions:
            checks.check_names(list(positions), f"values of “{name}”")
        return tuple(positions), np.array([positions[text] for text in texts], np.intp)
