"""The set-up for learning a model's parameters from a few cases: the cases, the model and the prior."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import msgspec
import numpy as np

from bayesdec_gui.model.formulas import Tree, names_in, parse
from bayesdec_gui.model.likelihoods.families import AnyFamily
from bayesdec_gui.util import checks
from bayesdec_gui.util.arrays import SEED, Floats, Ints
from bayesdec_gui.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.util.numerals import exact_text

LearningModel = Literal["proportion", "normal", "normal-known-sd", "poisson", "linear", "logistic", "stated"]
"""The model whose parameters are learnt, or "stated" if nothing is learnt and the truth's distribution is given."""
Estimator = Literal["ml", "map", "predictive"]
"""Maximum likelihood, maximum a posteriori, or the posterior predictive."""
NamedPrior = Literal["flat", "jeffreys", "ridge", "gaussian", "angle"]
Prior = NamedPrior | Matrix
"""A prior by name, or as the conjugate prior's parameters: one row that all classes share, or a row for each."""
Cell = float | str

ESTIMATORS: tuple[Estimator, ...] = ("ml", "map", "predictive")
ESTIMATE, TRUTH = "estimate", "truth"
"""The two names in a loss on an estimate."""
MAX_CASES = 10_000
STEPS = checks.Domain("a whole number from 30 to 100,000", 30, 100_000, whole=True)
DEFAULT_STEPS = 1500
SEEDS = checks.Domain("a whole number from 0 to 999,999,999", 0, 999_999_999, whole=True)
_MAX_COLUMNS = 50
_OPPOSITES = (("1", "0"), ("heads", "tails"), ("h", "t"), ("yes", "no"), ("true", "false"), ("positive", "negative"))


def yes_no_pair(seen: Iterable[str]) -> tuple[str, ...]:
    """Return the familiar pair, such as ("yes", "no"), that includes all these values, or () if none does.

    The affirmative comes first, and the pair is spelled in the same letter case as the values.
    """
    spellings = (tuple(map(case, pair)) for pair in _OPPOSITES for case in (str.lower, str.title, str.upper))
    return next((pair for pair in spellings if set(seen) <= set(pair)), ())


def parse_loss(text: str) -> Tree:
    """Return the tree of a loss on an estimate. Raises ScenarioError unless it is a formula in the two names."""
    return parse(text, (ESTIMATE, TRUTH), only_names=True)


def default_prior(model: str) -> NamedPrior:
    """Return the prior that a model gets when the user names none."""
    if model in ("linear", "logistic"):
        return "ridge"
    # A flat prior on a normal class would need four cases before it could predict.
    return "jeffreys" if model == "normal" else "flat"


class DataSample(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Says which of the scenario's own rows a lesson takes, so that they need not be copied into it."""

    most: Annotated[int, msgspec.Meta(ge=1, le=MAX_CASES)]
    seed: Annotated[int, msgspec.Meta(ge=0)]
    """The seed of their random order."""


class Learning(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True, cache_hash=True):
    """Holds a small table of cases, the model to learn from them, and the prior on its parameters."""

    model: LearningModel
    columns: tuple[str, ...] = ("x",)
    """The names of the table's columns."""
    cases: tuple[tuple[Cell, ...], ...] = ()
    """One row for each case, with a number or a text for each column."""
    label: str | None = None
    """The name of the column of true classes, or None if the cases have no classes."""
    column: str | None = None
    """The column to learn about. By default it is the first that suits the model, or for linear regression the last."""
    classes: tuple[str, ...] = ()
    """The order of the classes. It may include some that no case has."""
    outcomes: tuple[str, ...] = ()
    """The order of a proportion's outcomes. It may include some that no case has."""
    first: int | None = None
    """How many cases to learn from, counted from the top, or None for all."""
    prior: Prior | None = None
    """The prior on the parameters, or None for the model's default."""
    width: float = 1.0
    """The standard deviation of the prior on a regression's weights."""
    sd: Row = ()
    """The known sd of each normal class, or of a linear regression's noise, which is otherwise learnt."""
    keep_priors: bool = False
    """Whether adopting an estimate leaves the scenario's P(C) alone."""
    seed: int = SEED
    """The seed of the MCMC sampler for a regression's posterior."""
    steps: int = DEFAULT_STEPS
    """The number of steps that the sampler takes."""
    simulated: bool = False
    """Whether the program drew the cases from a scenario, so that they are nobody's measurements."""
    from_data: DataSample | None = None
    """Set if the cases are rows of the scenario's data. A scenario then holds no copy of them."""
    loss: str | None = None
    """The loss on an estimate, as a formula in `estimate` and `truth`."""
    truth: AnyFamily | None = None
    """The distribution of the truth, for the model "stated"."""

    def __post_init__(self) -> None:
        checks.check_names(self.columns, "columns")
        if len(self.cases) > MAX_CASES or len(self.columns) > _MAX_COLUMNS:
            raise ScenarioError(f"learning takes at most {MAX_CASES:,} cases of {_MAX_COLUMNS} columns")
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
        if self.loss is not None and ESTIMATE not in names_in(parse_loss(self.loss)):
            raise ScenarioError("the loss must depend on the estimate, as abs(estimate - truth) does")
        if self.is_stated != (self.truth is not None):
            raise ScenarioError("the model “stated” goes with a distribution under “truth”, and no other model does")

    def changed(self, **changes: Any) -> Self:
        """Return a copy with these fields replaced."""
        return msgspec.structs.replace(self, **changes)

    def with_columns_named(self, new: Mapping[str, str]) -> Self:
        """Return a copy with columns renamed, from old name to new, unless two would then share a name."""
        columns = tuple(new.get(name, name) for name in self.columns)
        if len(set(columns)) < len(columns):
            return self
        label, column = (new.get(name, name) if name else name for name in (self.label, self.column))
        return self.changed(columns=columns, label=label, column=column)

    def with_values_named(self, name: str, new: Mapping[str, str]) -> Self:
        """Return a copy with the values in the column `name` renamed, from old value to new.

        Nothing changes if there is no such column, or if it holds a value that `new` lacks.
        """
        if name not in self.columns or not set(self.texts(name)) <= new.keys():
            return self
        j, values = self.columns.index(name), map(new.__getitem__, self.texts(name))
        cases = tuple((*case[:j], value, *case[j + 1 :]) for case, value in zip(self.cases, values, strict=True))
        learnt_column = self.column or next((each for each in self.columns if each != self.label), name)
        classes, outcomes = self.classes, self.outcomes
        if name == self.label:
            classes = tuple(new.get(each, each) for each in classes)
        if name == learnt_column:
            outcomes = tuple(new.get(each, each) for each in outcomes)
        return self.changed(cases=cases, classes=classes, outcomes=outcomes)

    def with_classes_named(self, new: Mapping[str, str]) -> Self:
        """Return a copy with the classes renamed, from old name to new.

        The classes are the values of the label column. For a proportion that has none, they are its outcomes.
        """
        if self.label:
            return self.with_values_named(self.label, new)
        if self.model == "proportion":
            return self.with_values_named(self.column or self.columns[0], new)
        return self

    def without_class(self, name: str) -> Self:
        """Return a copy without this class's cases, or its own entries in `classes`, `prior` and `sd`."""
        if self.label is None:
            return self
        classes, _ = self.encode_column(self.label, self.classes)
        if name not in classes:
            return self
        cases = tuple(case for case, label in zip(self.cases, self.texts(self.label), strict=True) if label != name)

        def remaining(rows: Any) -> Any:
            """Drop the class's entry from a value that has one for each class, and leave any other value alone."""
            per_class = isinstance(rows, tuple) and len(rows) == len(classes)
            return tuple(row for row, each in zip(rows, classes, strict=True) if each != name) if per_class else rows

        return self.changed(cases=cases, classes=remaining(classes), prior=remaining(self.prior), sd=remaining(self.sd))

    @property
    def cases_used(self) -> int:
        """The number of cases that are learnt from, which `first` may limit."""
        return len(self.cases) if self.first is None else min(self.first, len(self.cases))

    @property
    def is_stated(self) -> bool:
        """Whether the truth's distribution is given, so that any cases play no part."""
        return self.model == "stated"

    @property
    def has_classes(self) -> bool:
        """Whether the model tells the cases' classes apart, so that what is learnt is a likelihood."""
        if self.label is None or self.model in ("stated", "linear"):
            return False
        return self.model != "proportion" or (self.column != self.label and len(self.columns) > 1)

    @property
    def is_regression(self) -> bool:
        return self.model in ("linear", "logistic")

    @cached_property
    def _cells(self) -> dict[str, tuple[Cell, ...]]:
        """The cells of each column, keyed by its name."""
        if not self.cases:
            return dict.fromkeys(self.columns, ())
        return dict(zip(self.columns, zip(*self.cases, strict=True), strict=True))

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """The columns that hold only numbers, by name, apart from the label column.

        Reading it raises ScenarioError if a number is NaN or too large.
        """
        found = {
            name: np.array(cells, float)
            for name, cells in self._cells.items()
            if name != self.label and str not in set(map(type, cells))
        }
        for name, values in found.items():
            invalid = np.flatnonzero(~(np.abs(values) <= checks.LARGEST))  # negated so as to catch NaN too
            if len(invalid):
                checks.REAL.check(values[invalid[0]], f"“{name}” in case {invalid[0] + 1}")
        return found

    def texts(self, name: str) -> list[str]:
        """Return each cell of the column with this name as text."""
        return [cell if isinstance(cell, str) else exact_text(cell) for cell in self._cells[name]]

    def encode_column(self, name: str, stated: Iterable[str]) -> tuple[tuple[str, ...], Ints]:
        """Encode a column as categories, and return their names and each case's position among them.

        The `stated` names come first, whether or not a case has them. The rest follow in sorted order, or with the
        affirmative first for a pair such as yes and no. The order of the cases plays no part.
        """
        texts = self.texts(name)
        seen = set(texts)
        others = [text for text in yes_no_pair(seen) if text in seen]
        if not others:
            # Whole numbers go by length first, so that "10" follows "9".
            others = sorted(seen, key=lambda text: (len(text) if text.isdigit() else 0, text))
        positions = {text: i for i, text in enumerate(dict.fromkeys([*stated, *others]))}
        if positions:
            checks.check_names(list(positions), f"values of “{name}”")
        return tuple(positions), np.array([positions[text] for text in texts], np.intp)
