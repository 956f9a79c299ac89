"""The decision problem: everything that the user states, checked and immutable."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_type_hints

import msgspec

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.model.converting import as_builtins, converted
from bayesdec_gui.core.model.data_spec import DataSpec, TableSpec
from bayesdec_gui.core.model.dependencies import Affects, affects
from bayesdec_gui.core.model.learning_setup import Learning
from bayesdec_gui.core.model.likelihoods.features import Classifier, Feature, Value, Variable
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.model.likelihoods.kinds import AnyKind
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.model.probability_model import ProbabilityModel
from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.checks import Matrix, Row, ScenarioError

REJECT = "reject"


class _RejectRule(msgspec.Struct, frozen=True, tag_field="rule", forbid_unknown_fields=True, omit_defaults=True):
    pass


class CostRule(_RejectRule, frozen=True, tag="cost"):
    """Rejecting is one more action, with a loss for each true class."""

    costs: Row


class ConfidenceRule(_RejectRule, frozen=True, tag="confidence"):
    """Reject wherever no posterior exceeds the level."""

    level: float
    costs: Row | None = None


class RateLimit(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A limit to try on a rule. It changes nothing until it has a price."""

    on: Literal["misses", "false_positives", "action"]
    of: str
    """The class, or the action."""
    rate: float
    price: float | None = None
    """Once it is adopted: what the rule adds to each capped loss when it chooses."""

    def __post_init__(self) -> None:
        checks.PROBABILITY.check(self.rate, "the cap")
        checks.NON_NEGATIVE.check(self.price or 0, "the cap's price")

    def changed(self, **changes: Any) -> "RateLimit":
        return msgspec.structs.replace(self, **changes)

    def renamed(self, old: Sequence[str], new: Sequence[str], actions: bool) -> "RateLimit":
        follows = actions == (self.on == "action") and self.of in old
        return self.changed(of=new[old.index(self.of)]) if follows else self


class _ByName(Mapping[str, Value]):
    """A read-only dict that, unlike a mapping proxy, can be hashed, copied and pickled."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: str) -> Value:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return repr(self._values)


class HeldRows(NamedTuple):
    """Pairs the rows that a scenario was fitted to with the table that they came from."""

    table: TableSpec
    dataset: Dataset


def _adopted_part(limit: RateLimit | None) -> RateLimit | None:
    """Return what of a limit bears on the rule: nothing until it has a price, and never its rate."""
    return limit.changed(rate=0.0) if limit is not None and limit.price else None


_MODEL, _PRIORS, _RULE, _DISPLAY = (
    affects(stage) for stage in (Affects.MODEL, Affects.PRIORS, Affects.RULE, Affects.DISPLAY)
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Scenario:
    """A decision problem. The arguments are the keys of a scenario file, in the same form.

    Lists, dicts and NumPy arrays are accepted and frozen. Rows of `loss` or `utility` are true classes,
    and columns are actions. Bad input raises ScenarioError. `dataclasses.replace` makes a changed copy.
    """

    title: str = field(default="", metadata=_DISPLAY)
    notes: str = field(default="", metadata=_DISPLAY)
    classes: tuple[str, ...] = field(metadata=_MODEL)
    priors: Row = field(metadata=_PRIORS)
    features: tuple[AnyKind, ...] = field(metadata=_MODEL)
    actions: tuple[str, ...] = field(metadata=_RULE)
    loss: Matrix | None = field(default=None, metadata=_RULE)
    utility: Matrix | None = field(default=None, metadata=_RULE)
    reject: CostRule | ConfidenceRule | None = field(default=None, metadata=_RULE)
    observation: Mapping[str, Any] = field(default_factory=dict, metadata=_DISPLAY)
    trial_threshold: float | None = field(default=None, metadata=_DISPLAY)
    positive: str | None = field(default=None, metadata=_DISPLAY)
    data: DataSpec | None = field(default=None, metadata=_MODEL)
    learning: Learning | None = field(default=None, metadata=_DISPLAY)
    prices: Mapping[str, float] = field(default_factory=dict, metadata=_DISPLAY)
    cap: RateLimit | None = field(default=None, metadata=affects(Affects.RULE, through=_adopted_part))
    # The rows that `fit` or `scores` was given. This is the only field that is not a key of the file.
    _rows: HeldRows | None = field(default=None, repr=False, compare=False, metadata=_MODEL)

    def __post_init__(self) -> None:
        for name, kind in FILE_KEYS.items():
            if (value := getattr(self, name)) is not _DEFAULTS.get(name, ...):
                self._set(name, converted(value, kind, name))
        checks.check_limit(len(self.classes), "classes")
        checks.check_limit(len(self.actions), "actions")
        checks.check_limit(
            sum(len(each.names) if isinstance(each, Gaussian | Classifier) else 1 for each in self.features), "features"
        )
        checks.check_names(self.classes, "classes")
        checks.check_names(self.actions, "actions")
        if REJECT in self.actions:
            raise ScenarioError(f"actions: the name “{REJECT}” is reserved for the reject option")
        checks.check_count(self.priors, self.classes, "priors", "class")
        self._set("priors", checks.summing_to_one(self.priors, "the priors"))
        self._set("features", tuple(feature.checked(self.classes) for feature in self.features))
        if self.features:
            checks.check_names([each.name for feature in self.features for each in feature.variables], "features")
        self._check_losses()
        observed = {name: value for name, value in self.observation.items() if value is not None}
        self._set("observation", _ByName({n: variable(self, n).read(v) for n, v in observed.items()}))
        self._set("prices", _ByName(self.prices))
        for name, price in self.prices.items():
            checks.NON_NEGATIVE.check(price, f"the price of “{variable(self, name).name}”")
        if self.trial_threshold is not None:
            checks.REAL.check(self.trial_threshold, "trial_threshold")
        if self.positive not in (None, *self.classes):
            raise ScenarioError(f"positive: “{self.positive}” is not one of the classes")
        if self.positive is not None and len(self.classes) != 2:
            raise ScenarioError(f"positive: a class is positive only among two, not among {len(self.classes)}")
        if self.data is not None:
            checks.check_count(self.data.labels, self.classes, "labels of the data", "class")
        if self._rows is not None and (self.data is None or self.data.table_spec != self._rows.table):
            self._set("_rows", None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Scenario):
            return NotImplemented
        return self._compared == other._compared

    def __hash__(self) -> int:
        return hash(self._compared)

    @property
    def _compared(self) -> tuple[object, ...]:
        """The values that equality compares. Rows count only if no file or pasted text stands for them."""
        rows = self._rows if self.data is not None and self.data.is_in_memory else None
        return (*(getattr(self, name) for name in FILE_KEYS), rows)

    @cached_property
    def _model(self) -> ProbabilityModel:
        return ProbabilityModel(self.classes, self.priors, self.features)

    def to_dict(self) -> dict[str, Any]:
        """The arguments that build this scenario, as plain lists and dicts."""
        given = {name: getattr(self, name) for name in FILE_KEYS}
        given |= {"observation": dict(self.observation), "prices": dict(self.prices)}
        if self.data is not None and self.data.is_in_memory:
            del given["data"]  # columns that were handed over in memory cannot be found again
        return as_builtins({key: v for key, v in given.items() if v not in (None, "", {})})

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def _check_losses(self) -> None:
        if (self.loss is None) == (self.utility is None):
            raise ScenarioError("give either loss or utility, and not both")
        what = "the loss" if self.utility is None else "the utility"
        checks.check_matrix(payoffs(self), self.classes, self.actions, what, "action", checks.REAL)
        if isinstance(self.reject, ConfidenceRule):
            checks.PROBABILITY.check(self.reject.level, "the reject level")
        if self.reject is not None and self.reject.costs is not None:
            checks.check_count(self.reject.costs, self.classes, "reject costs", "class")
            for name, cost in zip(self.classes, self.reject.costs, strict=True):
                checks.REAL.check(cost, f"the reject cost of “{name}”")


FILE_KEYS = {name: kind for name, kind in get_type_hints(Scenario).items() if not name.startswith("_")}
"""The keys of a scenario file, in order, with the type of each."""
_DEFAULTS = {each.name: each.default for each in fields(Scenario) if each.default in (None, "")}


def model_of(scenario: Scenario) -> ProbabilityModel:
    """Return the scenario's classes, priors and features, without its losses."""
    return scenario._model


def held_rows(scenario: Scenario) -> Dataset | None:
    """Return the rows that the scenario was fitted to, or None if it was typed or loaded from a file."""
    return None if scenario._rows is None else scenario._rows.dataset


def holding_rows(scenario: Scenario, dataset: Dataset | None) -> Scenario:
    """Return a copy of the scenario that holds these rows, which must be those that its `data` describes."""
    if scenario.data is None or dataset is None:
        return replace(scenario, _rows=None)
    return replace(scenario, _rows=HeldRows(scenario.data.table_spec, dataset))


def variables(scenario: Scenario) -> tuple[Variable, ...]:
    """Return everything that can be observed in the scenario, in the order of its features."""
    return scenario._model.variables


def variable(scenario: Scenario, name: str) -> Variable:
    """Return the variable with this name, or raise a ScenarioError that lists the names."""
    return scenario._model.variable(name)


def feature_of(scenario: Scenario, name: str) -> Feature:
    """Return the feature that models the variable with this name."""
    return scenario._model.feature_of(name)


def only_scores(scenario: Scenario) -> Scores | None:
    """Return the scenario's feature if it has just one and that is a classifier's scores."""
    return scenario._model.only_scores


def stated_positive(scenario: Scenario) -> int | None:
    """Of two classes, the one that the user chose as positive, or else the one that scores are for."""
    if scenario.positive is not None:
        return scenario.classes.index(scenario.positive)
    return next((each.positive for each in scenario.features if isinstance(each, Scores)), None)


def payoffs(scenario: Scenario) -> Matrix:
    """The loss or the utility matrix, whichever the user gave."""
    return scenario.loss or scenario.utility or ()


def observable_groups(scenario: Scenario) -> dict[str, tuple[str, ...]]:
    """What can be observed in one go, with its variables. A classifier needs all of its own."""
    found: dict[str, tuple[str, ...]] = {}
    for feature in scenario.features:
        single = {each.name: (each.name,) for each in feature.variables}
        found |= {feature.label: feature.names} if isinstance(feature, Classifier) else single
    return found
