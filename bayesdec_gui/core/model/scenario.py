"""The decision problem: everything that the user states, checked and immutable."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, get_type_hints

import msgspec

from bayesdec_gui.core.model.converting import as_builtins, converted
from bayesdec_gui.core.model.data_spec import DataSpec
from bayesdec_gui.core.model.learning_setup import Learning
from bayesdec_gui.core.model.likelihoods.features import Classifier, Feature, Value, Variable
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.model.likelihoods.kinds import AnyKind
from bayesdec_gui.core.model.likelihoods.scores import Scores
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


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """A decision problem. The arguments are the keys of a scenario file, in the same form.

    Lists, dicts and NumPy arrays are accepted and frozen. Rows of `loss` or `utility` are true classes,
    and columns are actions. Bad input raises ScenarioError. `dataclasses.replace` makes a changed copy.
    """

    title: str = ""
    notes: str = ""
    classes: tuple[str, ...]
    priors: Row
    features: tuple[AnyKind, ...]
    actions: tuple[str, ...]
    loss: Matrix | None = None
    utility: Matrix | None = None
    reject: CostRule | ConfidenceRule | None = None
    observation: Mapping[str, Any] = field(default_factory=dict)
    trial_threshold: float | None = None
    positive: str | None = None
    data: DataSpec | None = None
    learning: Learning | None = None
    prices: Mapping[str, float] = field(default_factory=dict)
    cap: RateLimit | None = None

    def __post_init__(self) -> None:
        for name, kind in _FIELD_TYPES.items():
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

    def to_dict(self) -> dict[str, Any]:
        """The arguments that build this scenario, as plain lists and dicts."""
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        given |= {"observation": dict(self.observation), "prices": dict(self.prices)}
        if self.data is not None and not (self.data.path or self.data.text):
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

    @cached_property
    def _owners(self) -> dict[str, Feature]:
        return {each.name: feature for feature in self.features for each in feature.variables}

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        return {each.name: each for feature in self.features for each in feature.variables}


_FIELD_TYPES = get_type_hints(Scenario)
_DEFAULTS = {each.name: each.default for each in fields(Scenario) if each.default in (None, "")}


def variables(scenario: Scenario) -> tuple[Variable, ...]:
    return tuple(scenario._variables.values())


def variable(scenario: Scenario, name: str) -> Variable:
    if name not in scenario._variables:
        known = ", ".join(f"“{each}”" for each in scenario._variables) or "none"
        raise ScenarioError(f"no feature is called “{name}”; the scenario has {known}")
    return scenario._variables[name]


def feature_of(scenario: Scenario, name: str) -> Feature:
    return scenario._owners[variable(scenario, name).name]


def only_scores(scenario: Scenario) -> Scores | None:
    return feature if len(scenario.features) == 1 and isinstance(feature := scenario.features[0], Scores) else None


def stated_positive(scenario: Scenario) -> int | None:
    """Of two classes, the one that the user chose as positive, or else the one that scores are for."""
    if scenario.positive is not None:
        return scenario.classes.index(scenario.positive)
    return next((each.positive for each in scenario.features if isinstance(each, Scores)), None)


def axes(scenario: Scenario) -> list[Variable]:
    """What a rule can be laid out along. The first of two classes' score columns stands for their log odds."""
    return [
        each
        for feature in scenario.features
        for each in feature.variables[: len(scenario.classes) == 2 if isinstance(feature, Scores) else None]
    ]


def covered(scenario: Scenario, names: Sequence[str]) -> list[str]:
    """The variables that these axes show."""
    features = {name: feature_of(scenario, name) for name in names}
    return [each for name, its in features.items() for each in (its.names if isinstance(its, Scores) else [name])]


def same_problem(one: Scenario, other: Scenario) -> bool:
    """Whether they differ at most in what has no bearing on the rule."""
    keys = ("priors", "features", "loss", "utility", "reject", "classes", "actions")
    return all(getattr(one, key) == getattr(other, key) for key in keys) and in_force(one) == in_force(other)


def in_force(scenario: Scenario) -> RateLimit | None:
    """The cap that was adopted, less its rate, which no longer bears on the rule."""
    return scenario.cap.changed(rate=0.0) if scenario.cap and scenario.cap.price else None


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
