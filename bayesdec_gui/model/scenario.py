"""The decision problem: everything that the user states, checked and immutable."""

import math
from collections.abc import ItemsView, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, cast, get_type_hints

import numpy as np

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.model import formulas
from bayesdec_gui.model.coding import Coding
from bayesdec_gui.model.converting import as_builtins, converted
from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.model.dependencies import Affects, affects
from bayesdec_gui.model.fixed_cuts import FixedCuts
from bayesdec_gui.model.formulas import Entries, Entry
from bayesdec_gui.model.learning_setup import Learning
from bayesdec_gui.model.likelihoods.covariates import ScoreAndCovariates
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.likelihoods.families import AnyFamily
from bayesdec_gui.model.likelihoods.features import Classifier, Feature, Table, Variable
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.kinds import AnyKind
from bayesdec_gui.model.likelihoods.means import mean_of
from bayesdec_gui.model.likelihoods.repeats import as_single_observations, read_sample, reduced, repeated, statistic_of
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.page_sections import PageSection
from bayesdec_gui.model.prior_origin import PriorOrigin
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.rule_options import REJECT, ConfidenceRule, CostRule, Limit, group_columns
from bayesdec_gui.model.saved_rule import SavedRule, Training
from bayesdec_gui.util import checks
from bayesdec_gui.util.cells import clean_label
from bayesdec_gui.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.util.remembering import remembered


class _FrozenDict(Mapping[str, Any]):
    """Acts as a read-only dict that, unlike a mapping proxy, can be hashed, copied and pickled."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __eq__(self, other: object) -> bool:
        return self._values == (other._values if isinstance(other, _FrozenDict) else other)

    def items(self) -> ItemsView[str, Any]:
        return self._values.items()

    def __repr__(self) -> str:
        return repr(self._values)


class _PinnedKeys(_FrozenDict):
    """Holds the keys of a pinned scenario, and the scenario that they make."""

    def __init__(self, keys: Mapping[str, Any]) -> None:
        if unknown := [key for key in keys if key not in FILE_KEYS or key in NOT_IN_A_PIN]:
            raise ScenarioError(f"pin: it cannot have the key “{unknown[0]}”")
        if missing := [key for key in REQUIRED_KEYS if key not in keys]:
            raise ScenarioError(f"pin: the key “{missing[0]}” is missing")
        try:
            self.scenario = Scenario(**keys)
        except ScenarioError as error:
            raise ScenarioError(f"pin: {error}") from None
        super().__init__(self.scenario.to_dict())

    def __hash__(self) -> int:
        return hash(self.scenario)


REQUIRED_KEYS = ("classes", "priors", "features", "actions")
NOT_IN_A_PIN = ("notes", "data", "learning", "sections", "pin")
"""The keys that a pinned scenario is kept without. Its solved rule needs none of them, and some may hold rows."""


class Sample(NamedTuple):
    """Holds the observations of a repeated feature, and the values of the variables that they were reduced to."""

    values: Row
    reduced: dict[str, float]


class HeldRows(NamedTuple):
    """Pairs a scenario's rows with the description of the table that they were read by."""

    table: DataSpec
    dataset: Dataset


@remembered(2048)
def _checked_feature(feature: Feature, classes: tuple[str, ...]) -> Feature:
    """Return a feature once it is checked. It is cached, since an edit of one feature leaves the others alone."""
    return feature.checked(classes)


_INTERVAL_WIDTH = checks.Domain("from 0.1% to 99%", 0.001, 0.99)

CLASS_PRIOR = "class_prior"
"""The name that stands in a formula for the prior of its own row's class, unless the scenario defines that name."""

# The keys whose change cannot make the losses invalid, unless those follow the priors.
_APART_FROM_LOSSES = {
    "priors",
    "prior_cases",
    "prior_origin",
    "observation",
    "title",
    "notes",
    "trial_threshold",
    "learning",
    "interval_width",
    "limits",
    "fixed_cuts",
    "groups",
    "sections",
    "pin",
    "rule",
}
_MODEL, _PRIORS, _RULE, _DISPLAY = (
    affects(stage) for stage in (Affects.MODEL, Affects.PRIORS, Affects.RULE, Affects.DISPLAY)
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Scenario:
    """Holds a decision problem: the classes and their priors, the evidence, and the actions and their losses.

    A scenario is checked when it is made, and is immutable and hashable. `dataclasses.replace` makes a changed copy.
    The arguments are keyword-only, and are the keys of a scenario file, less ``format`` and ``version``. Lists, tuples,
    dicts and NumPy arrays are accepted, and are stored in frozen form. What is stored in `features`, `reject`, `data`,
    `learning`, `limits`, `fixed_cuts`, `prior_origin` and `rule` is private: read those through `to_dict`.

    Parameters
    ----------
    title : str, optional
        A name for the problem.
    notes : str, optional
        Any text to keep with it.
    classes : sequence of str
        The distinct names of the classes, exactly one of which is true of each case.
    priors : array-like of shape (n_classes,)
        The probability of each class before anything is observed. A sum within 0.02 of 1 is rescaled, and any other is
        refused.
    prior_cases : float, optional
        How many cases the priors were counted from, which says how uncertain they are. It changes no decision.
    prior_origin : dict, optional
        Whether the priors were counted, estimated or typed, which the program writes for `bayesdec_gui.refit`. Any
        other priors than those that it names count as typed.
    features : sequence of dict
        The models of the evidence, which are independent given the class. Each has a ``"kind"``:

        - ``"table"``: ``name``, ``outcomes``, and ``likelihoods`` with a row for each class that sums to 1.
          It may say how many ``cases`` each row was counted from.
        - ``"values"``: the same, with any likelihoods of 0 or more. They give no overall risk.
        - ``"distribution"``: ``name``, and ``per_class`` with a distribution for each class, such as
          ``{"family": "normal", "mean": 6, "sd": 1}``. With ``repeats``, a case has so many independent observations.
        - ``"gaussian"``: ``names``, and ``per_class`` with a ``mean`` and a ``covariance`` for each class.
        - ``"scores"`` or ``"logistic"``: a classifier, as made by `bayesdec_gui.scores` or `bayesdec_gui.fit`.

        The manual's page "Scenario files" lists every key and family.
    actions : sequence of str
        The distinct names of the actions, of which there may be more or fewer than classes. None may have the name of
        the reject option.
    constants : mapping of str to float or dict, optional
        Named numbers for formulas to use. An uncertain one is a distribution, such as
        ``{"family": "uniform", "low": 20, "high": 80}``, and its mean decides.
    per_case : mapping of str to float, optional
        Names for formulas to use, whose value comes from each case's column of that name. The number is the typical
        value, which stands in for plots and for a single observation.
    loss : array-like of shape (n_classes, n_actions), optional
        What each action (columns) costs for each true class (rows). Give exactly one of `loss` and `utility`.
        An entry is a number, or a formula such as ``"fee + 0.02 * amount"``. In a formula, ``class_prior`` is the
        prior of its row's class.
    utility : array-like of shape (n_classes, n_actions), optional
        What each action gains for each true class. The rule then maximises the expected utility.
    reject : dict, optional
        The option of declining to decide. ``{"rule": "cost", "costs": [...]}`` makes it one more action, with a cost
        for each class. ``{"rule": "confidence", "level": 0.7}`` rejects when no posterior exceeds the level, and may
        have ``costs`` too. A cost may be a formula, and ``name`` renames the option.
    limits : sequence of dict, optional
        Rates that the rule may not exceed. Each has ``on`` (``"misses"``, ``"false_positives"``,
        ``"false_discoveries"``, ``"action"`` or ``"errors_among_decided"``), ``of`` (the class or the action),
        ``rate``, and optionally the ``confidence`` with which it must hold on new cases, or ``"none"``. On data that is
        0.9 by default, or the most that they support. With ``in_each``, a column, it holds in each of its groups.
        An action may have a ``count`` in place of the rate: so many places, for the cases that gain most by them.
    fixed_cuts : dict, optional
        Cuts of your own on the one number, which are then the rule: ``at``, in rising order, and ``actions``, from the
        lowest values up. A value at a cut gets the action above. Limits are then checked, and move nothing.
    groups : mapping of str to str, optional
        The group that the case to decide is in, for each column that a limit holds ``in_each`` group of.
    observation : mapping of str to float or str, optional
        The case to decide: a number or an outcome for each variable, by name. A variable that is left out, or is None,
        is marginalised. A feature with repeats takes a list. A name in `per_case` sets that value, and a limit's
        column its group.
    trial_threshold : float, optional
        A threshold of your own to compare with the best rule. It applies to two classes, on their one number or else on
        their log-likelihood ratio.
    positive : str, optional
        Which of two classes is the positive one. It is refused unless there are exactly two.
    data : dict, optional
        The labelled table behind the scenario: its ``path`` or ``text``, the ``label`` column, the ``labels`` of the
        classes and the ``columns`` used. `bayesdec_gui.fit` and `bayesdec_gui.scores` fill it in.
    learning : dict, optional
        The set-up for `bayesdec_gui.learn` and the Learn workspace: a ``model``, ``columns`` and ``cases``, with
        options such as a ``prior``.
    prices : mapping of str to float, optional
        What it costs to observe each variable, by name, to set against the value of its information. A classifier's
        price goes under its first name.
    sections : sequence of dict, optional
        The validations, subgroups and comparisons that the results include, such as ``{"on": {"path": "new.csv"}}``,
        ``{"by": "sex"}`` and ``{"vs": [{"column": "usual_test"}]}``. They change no decision.
    pin : dict, optional
        The keys of an earlier scenario, whose rule is shown as "before". The window's Pin writes it.
    interval_width : float, optional
        How wide the next study's 95% intervals on sensitivity and specificity may be, from end to end. It is 0.2 by
        default.
    rule : dict, optional
        The solved rule, which the program writes. It decides for as long as the keys that it was solved for stay as
        they are, whatever becomes of the data. Two scenarios that differ only in it are equal.

    Raises
    ------
    ScenarioError
        If a value has the wrong type or is out of range, or if sizes or names disagree.

    See Also
    --------
    bayesdec_gui.evaluate : Find the best rule, its risk, and the decision for one case.
    bayesdec_gui.decide : Decide many cases at once.
    bayesdec_gui.load : Read a scenario from a file.

    Examples
    --------
    One person in ten is ill. A test is positive for 90% of the ill and for 10% of the well. Leaving an illness
    untreated costs five times as much as a needless treatment.

    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
    >>> scenario = bd.Scenario(
    ...     classes=["ill", "well"],
    ...     priors=[0.1, 0.9],
    ...     features=[test],
    ...     actions=["treat", "wait"],
    ...     loss=[[0, 5], [1, 0]],
    ... )

    After a positive test, P(ill) = 0.09 / (0.09 + 0.09) = 0.5. Treating then risks 0.5 × 1, and waiting 0.5 × 5.

    >>> decisions = bd.decide(scenario, {"test": ["+"]})
    >>> decisions.posteriors.round(3).tolist()
    [[0.5, 0.5]]
    >>> decisions.risks.round(3).tolist()
    [[0.5, 2.5]]
    >>> decisions.actions[0]
    'treat'

    If only one in a hundred is ill, the posterior is 1/12. Waiting risks 5/12 and treating 11/12.

    >>> from dataclasses import replace
    >>> bd.decide(replace(scenario, priors=[0.01, 0.99]), {"test": ["+"]}).actions[0]
    'wait'
    """

    title: str = field(default="", metadata=_DISPLAY)
    notes: str = field(default="", metadata=_DISPLAY)
    classes: tuple[str, ...] = field(metadata=_MODEL)
    priors: Row = field(metadata=_PRIORS)
    prior_cases: float | None = field(default=None, metadata=_DISPLAY)
    prior_origin: PriorOrigin | None = field(default=None, metadata=_DISPLAY)
    features: tuple[AnyKind, ...] = field(metadata=_MODEL)
    actions: tuple[str, ...] = field(metadata=_RULE)
    constants: Mapping[str, float | AnyFamily] = field(default_factory=dict, metadata=_RULE)
    per_case: Mapping[str, float] = field(default_factory=dict, metadata=_RULE)
    loss: Entries | None = field(default=None, metadata=_RULE)
    utility: Entries | None = field(default=None, metadata=_RULE)
    reject: CostRule | ConfidenceRule | None = field(default=None, metadata=_RULE)
    limits: tuple[Limit, ...] = field(default=(), metadata=_RULE)
    fixed_cuts: FixedCuts | None = field(default=None, metadata=_RULE)
    groups: Mapping[str, str] = field(default_factory=dict, metadata=_RULE)
    observation: Mapping[str, Any] = field(default_factory=dict, metadata=_DISPLAY)
    trial_threshold: float | None = field(default=None, metadata=_DISPLAY)
    positive: str | None = field(default=None, metadata=_DISPLAY)
    data: DataSpec | None = field(default=None, metadata=_MODEL)
    learning: Learning | None = field(default=None, metadata=_DISPLAY)
    prices: Mapping[str, float] = field(default_factory=dict, metadata=_DISPLAY)
    sections: tuple[PageSection, ...] = field(default=(), metadata=_DISPLAY)
    pin: Mapping[str, Any] | None = field(default=None, repr=False, metadata=_DISPLAY)
    interval_width: float | None = field(default=None, metadata=_DISPLAY, kw_only=True)
    rule: SavedRule | None = field(default=None, repr=False, metadata=_RULE)
    # The rows that it was fitted to, or that the window has read. This field and the rest are not keys of the file.
    _rows: HeldRows | None = field(default=None, repr=False, compare=False, metadata=_MODEL)
    # The list of observations of each repeated feature. `observation` holds the variables that stand for it.
    _samples: Mapping[str, Sample] = field(default_factory=dict, repr=False, compare=False, metadata=_DISPLAY)
    # The values that have passed their checks. `dataclasses.replace` hands them on to the copy.
    _checked: Mapping[str, Any] | None = field(default=None, repr=False, compare=False, metadata=_DISPLAY)

    def __post_init__(self) -> None:
        """Convert each argument to its frozen form, and check it, alone and against the others.

        In a changed copy, the slow checks run only on what the change can have touched.
        """
        before = self._checked or _DEFAULTS  # `replace` hands on what the original had checked, and worked out
        changed = {name for name in FILE_KEYS if name not in before or getattr(self, name) is not before[name]}
        for name in (name for name in FILE_KEYS if name in changed):
            self._set(name, converted(getattr(self, name), FILE_KEYS[name], name))
        checks.check_limit(len(self.classes), "classes")
        checks.check_limit(len(self.actions), "actions")
        checks.check_names(self.classes, "classes")
        checks.check_names(self.actions, "actions")
        if (reject_name := REJECT if self.reject is None else self.reject.name) in self.actions:
            raise ScenarioError(f"actions: the name “{reject_name}” is reserved for the reject option")
        checks.check_count(self.priors, self.classes, "priors", "class")
        self._set("priors", checks.normalized_probabilities(self.priors, "the priors"))
        if self.prior_cases is not None:
            checks.CASES.check(self.prior_cases, "the number of cases behind the priors")
        if changed & {"classes", "features"}:
            self._check_features()
        else:
            self.__dict__["_model"] = before["_model"].with_priors(self.priors)
        if changed & {"observation", "groups", "limits"}:
            self._read_groups()
        if changed & {"observation", "per_case", "features"}:
            self._read_observation()
        if (
            changed - _APART_FROM_LOSSES
            or (self.per_case and "observation" in changed)
            or ("priors" in changed and losses_follow_priors(self))
        ):
            self._check_names_in_formulas()
            self._check_losses()
        else:
            self.__dict__["_payoffs"] = before["_payoffs"]
        self._check_limits()
        if "pin" in changed:
            self._set("pin", _PinnedKeys(self.pin) if self.pin else None)
        if self.fixed_cuts is not None:
            self.fixed_cuts.check(self._model, all_actions(self), self.limits)
        if "prices" in changed:
            self._set("prices", _FrozenDict(self.prices))
        for name, price in self.prices.items():
            checks.NON_NEGATIVE.check(price, f"the price of “{variable(self, name).name}”")
        if self.trial_threshold is not None:
            checks.REAL.check(self.trial_threshold, "trial_threshold")
        if self.interval_width is not None:
            _INTERVAL_WIDTH.check(self.interval_width, "the width of the intervals")
        if self.positive not in (None, *self.classes):
            raise ScenarioError(f"positive: “{self.positive}” is not one of the classes")
        if self.positive is not None and len(self.classes) != 2:
            raise ScenarioError(f"positive: a class is positive only among two, not among {len(self.classes)}")
        if self.data is not None:
            checks.check_count(self.data.labels, self.classes, "labels of the data", "class")
        if self.learning is not None and self.learning.from_data is not None and self.learning.cases:
            self._set("learning", self.learning.changed(cases=()))
        if self.rule is not None and not self.limits:
            # With the last limit goes the tie to the rows that it was solved on. A bare digest says nothing new.
            kept = self.rule.unsolved() if self.rule.solved_on else self.rule
            self._set("rule", None if kept.table is None else kept)
        if self._rows is not None and (self.data is None or self.data.table_spec != self._rows.table.table_spec):
            self._set("_rows", None)
        self._set("_checked", {name: getattr(self, name) for name in (*FILE_KEYS, "_model", "_payoffs")})

    def _check_features(self) -> None:
        sizes = (len(each.names) if isinstance(each, Gaussian | Classifier) else 1 for each in self.features)
        checks.check_limit(sum(sizes), "features")
        self._set("features", tuple(_checked_feature(feature, self.classes) for feature in self.features))
        if self.features:
            checks.check_names([each.name for feature in self.features for each in feature.variables], "features")
        if repeated(self.features):
            names = [each.name for feature in self._model.features for each in feature.variables]
            checks.check_limit(len(names), "features")
            checks.check_names([*names, *(each.name for each in repeated(self.features))], "features")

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
        samples = (each.values for each in self._samples.values())
        return (*(getattr(self, name) for name in FILE_KEYS if name != "rule"), rows and rows.dataset, *samples)

    @cached_property
    def _model(self) -> ProbabilityModel:
        if not repeated(self.features):
            return ProbabilityModel(self.classes, self.priors, self.features)
        singles = tuple(each for feature in self.features for each in as_single_observations(feature))
        return ProbabilityModel(self.classes, self.priors, singles)

    @cached_property
    def _named_values(self) -> dict[str, float]:
        means = {name: mean_of(each) if isinstance(each, Density) else each for name, each in self.constants.items()}
        return {**means, **self.per_case}

    def to_dict(self) -> dict[str, Any]:
        """Return the arguments that build this scenario, as plain lists, dicts, strings and numbers.

        Returns
        -------
        dict
            The keys of a scenario file, less ``format`` and ``version``, in a form that `json.dumps` accepts. An
            optional key that is not set is left out. So is ``data`` if the rows were given in memory, though ``rule``
            still holds what was solved on them; otherwise
            ``Scenario(**scenario.to_dict())`` equals the scenario.

        Examples
        --------
        >>> import bayesdec_gui as bd
        >>> scenario = bd.Scenario(
        ...     classes=["rain", "dry"], priors=[0.3, 0.7], features=[], actions=["go", "stay"], loss=[[4, 1], [0, 1]]
        ... )
        >>> arguments = scenario.to_dict()
        >>> list(arguments)
        ['classes', 'priors', 'features', 'actions', 'loss']
        >>> arguments["loss"]
        [[4.0, 1.0], [0.0, 1.0]]
        >>> bd.Scenario(**arguments) == scenario
        True
        """
        given = {name: getattr(self, name) for name in FILE_KEYS}
        given |= {name: dict(value) for name, value in given.items() if isinstance(value, _FrozenDict)}
        given["observation"] = stated_observation(self)
        if self.data is not None and self.data.is_in_memory:
            del given["data"]  # columns that were handed over in memory cannot be found again
        if not self.limits:
            del given["limits"]
        if not self.sections:
            del given["sections"]
        return as_builtins({key: value for key, value in given.items() if value not in (None, "", {})})

    def _set(self, name: str, value: object) -> None:
        """Assign a field although the dataclass is frozen. Only `__post_init__` may do so."""
        object.__setattr__(self, name, value)

    def _read_groups(self) -> None:
        """Take the case's groups from the observation. A column that is evidence too stays in it."""
        columns, groups = group_columns(self.limits), dict(self.groups)
        if given := [name for name in columns if name in self.observation]:
            groups |= {name: "" if (value := self.observation[name]) is None else clean_label(value) for name in given}
            inputs = {*self.per_case, *(each.name for each in variables(self))}
            kept = {name: value for name, value in self.observation.items() if name in inputs or name not in given}
            self._set("observation", _FrozenDict(kept))
        groups = {name: group for name, group in groups.items() if group and name in columns}
        if not isinstance(self.groups, _FrozenDict) or groups != self.groups:
            self._set("groups", _FrozenDict(groups))

    def _read_observation(self) -> None:
        """Check the observed values. One that is a per-case name's becomes that name's value."""
        observed, per_case = {}, dict(self.per_case)
        table = table_of_rule(self)
        has_codes = table is not None and bool(table.codings or table.missing)
        with_outcomes = {each.name for each in variables(self) if each.outcomes} if self.observation else ()
        for name, value in self._with_samples_reduced().items():
            if name not in with_outcomes and value is not None and (has_codes or isinstance(value, str)):
                value = coding_of(self, name).read(value)
            if value is None:
                continue
            if name in per_case:
                per_case[name] = float(Variable(name).read(value))
            if name not in per_case or any(each.name == name for each in variables(self)):
                observed[name] = variable(self, name).read(value)
        if observed and per_case:
            observed |= {name: per_case[name] for name in covariates_in_losses(self) if name not in observed}
        self._set("observation", _FrozenDict(observed))
        self._set("per_case", _FrozenDict(per_case))

    def _with_samples_reduced(self) -> Mapping[str, Any]:
        """Return the observation with the variables that stand for each list in its place, and keep those lists."""
        features = {each.name: each for each in repeated(self.features)} if self.observation else {}
        # A changed copy is handed the variables. While those are as they were, so is the list behind them.
        observation, samples = _with_lists(self.observation, self._samples), {}
        for name in [name for name in features if observation.get(name) is not None]:
            values = read_sample(features[name], observation.pop(name))
            found = reduced(features[name], np.array(values))
            # Fifteen digits drop the rounding of a sum, so that a mean of 0.8 reads as that.
            samples[name] = Sample(values, {key: float(f"{x:.15g}") for key, x in found.items()})
            observation |= samples[name].reduced
        self._set("_samples", samples)
        return observation

    def _check_names_in_formulas(self) -> None:
        """Raise ScenarioError unless each constant and per-case name is distinct, can be typed, and has a number."""
        self._set("constants", _FrozenDict(self.constants))
        if self.constants or self.per_case:
            checks.check_names([*self.constants, *self.per_case], "constants and per_case")
        for name, value in self._named_values.items():
            if math.isnan(value) and isinstance(self.constants.get(name), Density):
                raise ScenarioError(f"the distribution of “{name}” has no mean to decide by; choose lighter tails")
            if set(name) & set("[]") or name != name.strip():
                raise ScenarioError(f"“{name}” cannot be used in a formula: drop its square brackets and outer spaces")
            checks.REAL.check(value, f"“{name}”")
        for each in variables(self) if self.per_case else ():
            if each.outcomes and each.name in self.per_case:
                raise ScenarioError(f"per_case: “{each.name}” has named outcomes, and a formula needs a number")

    def _check_losses(self) -> None:
        """Raise ScenarioError unless the loss or utility table and the reject option fit the classes and actions."""
        if (self.loss is None) == (self.utility is None):
            raise ScenarioError("give either loss or utility, and not both")
        what = "the loss" if self.utility is None else "the utility"
        checks.check_count(stated_payoffs(self), self.classes, f"rows of {what}", "class")
        checks.check_matrix(payoffs(self), self.classes, self.actions, what, "action", checks.REAL)
        if self.reject is None:
            return
        checks.check_names([self.reject.name], "reject")
        if isinstance(self.reject, ConfidenceRule):
            checks.PROBABILITY.check(self.reject.level, "the reject level")
        if self.reject.costs is not None:
            checks.check_count(self.reject.costs, self.classes, "reject costs", "class")
            for k, (name, cost) in enumerate(zip(self.classes, self.reject.costs, strict=True)):
                place = f"the reject cost of “{name}”"
                checks.REAL.check(self._value_of(k, cost, place), place)

    def _check_limits(self) -> None:
        """Raise ScenarioError if a limit names a class or an action that the scenario lacks."""
        checks.check_limit(len(self.limits), "limits")
        for position, limit in enumerate(self.limits):
            if not limit.applies_to(self.classes, all_actions(self)):
                names = ", ".join(f"“{name}”" for name in (all_actions(self) if limit.on == "action" else self.classes))
                raise ScenarioError(f"limits[{position}].of: “{limit.of}” is not one of {names}")

    def _value_of(self, k: int, entry: Entry, place: str) -> float:
        """Return an entry's value for the typical case of class `k`. `place` names it in any ScenarioError."""
        try:
            return formulas.value_of(entry, values_in_row(self, k))
        except ScenarioError as error:
            raise ScenarioError(f"{place}: {error}") from None

    @cached_property
    def _payoffs(self) -> Matrix:
        what = "the loss" if self.utility is None else "the utility"
        rows = []
        for k, (name, row) in enumerate(zip(self.classes, stated_payoffs(self), strict=True)):
            if str in map(type, row):
                checks.check_count(row, self.actions, f"entries in row “{name}” of {what}", "action")
                places = (f"{what} in row “{name}”, column “{action}”" for action in self.actions)
                row = tuple(map(partial(self._value_of, k), row, places))
            rows.append(row)
        return cast(Matrix, tuple(rows))


FILE_KEYS = {name: kind for name, kind in get_type_hints(Scenario).items() if not name.startswith("_")}
"""The keys of a scenario file, in order, with the type of each."""
_DEFAULTS = {each.name: each.default for each in fields(Scenario) if each.default in (None, "", ())}


def model_of(scenario: Scenario) -> ProbabilityModel:
    """Return the scenario's classes, priors and features, without its losses."""
    return scenario._model


def _with_lists(observation: Mapping[str, Any], samples: Mapping[str, Sample]) -> dict[str, Any]:
    stated = dict(observation)
    for name, sample in samples.items():
        if all(isinstance(stated.get(key), float) and stated[key] == x for key, x in sample.reduced.items()):
            stated = {name: sample.values} | {key: x for key, x in stated.items() if key not in sample.reduced}
    return stated


def stated_observation(scenario: Scenario) -> dict[str, Any]:
    """Return the observation as the user gave it, in which a repeated feature may have its list of values."""
    return _with_lists(scenario.observation, scenario._samples)


def pinned_scenario(scenario: Scenario) -> Scenario | None:
    """Return the earlier scenario that is pinned to this one, if any is."""
    return scenario.pin.scenario if isinstance(scenario.pin, _PinnedKeys) else None


def named_paths(scenario: Scenario) -> list[str]:
    """Return the path of the scenario's data, and those of the cases and the rules in its sections."""
    files = [scenario.data, *(file for section in scenario.sections for file in (section.on, *section.vs))]
    return [each.path for each in files if each is not None and each.path]


def held_rows(scenario: Scenario) -> Dataset | None:
    """Return the rows that the scenario holds in memory, or None if it was typed or has just been loaded."""
    return None if scenario._rows is None else scenario._rows.dataset


def holding_rows(scenario: Scenario, dataset: Dataset | None) -> Scenario:
    """Return a copy of the scenario that holds these rows, which must be those that its `data` describes."""
    if scenario.data is None or dataset is None:
        return replace(scenario, _rows=None)
    return replace(scenario, _rows=HeldRows(scenario.data, dataset))


def training_of(scenario: Scenario) -> Training | None:
    """Return what the scenario's rule knows of the rows that it was made from, if it has been solved on any."""
    return None if scenario.rule is None else scenario.rule.training


def table_of_rule(scenario: Scenario) -> DataSpec | None:
    """Return what the training table's columns and codes mean, even if the data have been detached."""
    if scenario.data is not None or scenario.rule is None or scenario.rule.table is None:
        return scenario.data
    return scenario.rule.table if len(scenario.rule.table.labels) == len(scenario.classes) else None


def coding_of(scenario: Scenario, name: str) -> Coding:
    """Return how a value of this variable or per-case name is read, which is as its column of the data was."""
    table = table_of_rule(scenario)
    return Coding(name) if table is None else table.coding_of_variable(name)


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
    """Return the position of the class that the user chose as positive, or else of the one that scores are for.

    The result is None if the user chose none and no feature is a classifier's scores.
    """
    if scenario.positive is not None:
        return scenario.classes.index(scenario.positive)
    return next((each.positive for each in scenario.features if isinstance(each, Scores)), None)


def stated_payoffs(scenario: Scenario) -> Entries:
    """Return the loss or the utility table, whichever the user gave, with its formulas as text."""
    return scenario.loss or scenario.utility or ()


def payoffs(scenario: Scenario) -> Matrix:
    """Return the loss or the utility of the typical case, whichever the user gave, as classes × actions."""
    return scenario._payoffs


def named_values(scenario: Scenario) -> Mapping[str, float]:
    """Return the number that each name in a formula stands for: a constant or its mean, or a typical value."""
    return scenario._named_values


def values_in_row(scenario: Scenario, k: int) -> Mapping[str, float]:
    """Return the number that each name stands for in the formulas of class `k`, which can also use its prior."""
    return {CLASS_PRIOR: scenario.priors[k], **scenario._named_values}


def has_uncertain_inputs(scenario: Scenario) -> bool:
    """Return whether a constant is a distribution, or the priors or a table say how many cases they come from."""
    has_counted_table = any(isinstance(each, Table) and each.cases for each in scenario.features)
    has_distribution = any(isinstance(each, Density) for each in scenario.constants.values())
    return scenario.prior_cases is not None or has_counted_table or has_distribution


def all_actions(scenario: Scenario) -> tuple[str, ...]:
    """Return the names of the actions, followed by that of the reject option if there is one."""
    return scenario.actions if scenario.reject is None else (*scenario.actions, scenario.reject.name)


def names_in_formulas(scenario: Scenario) -> list[str]:
    """Return the constants and per-case names that some loss, utility or reject cost uses."""
    if not (scenario.constants or scenario.per_case):
        return []
    return [name for name in _used_names(scenario) if name in scenario._named_values]


def losses_follow_priors(scenario: Scenario) -> bool:
    """Return whether some loss, utility or reject cost is a formula in the prior of its class."""
    return CLASS_PRIOR in _used_names(scenario) and CLASS_PRIOR not in scenario._named_values


def _used_names(scenario: Scenario) -> list[str]:
    rows = (*stated_payoffs(scenario), () if scenario.reject is None else scenario.reject.costs or ())
    texts = dict.fromkeys(entry for row in rows if str in map(type, row) for entry in row if isinstance(entry, str))
    trees = (formulas.parse(text, scenario._named_values) for text in texts)
    return list(dict.fromkeys(name for tree in trees for name in formulas.names_in(tree)))


def per_case_names(scenario: Scenario) -> tuple[str, ...]:
    """Return the names of the columns that each case needs for its own losses."""
    return tuple(name for name in names_in_formulas(scenario) if name in scenario.per_case)


def covariates_in_losses(scenario: Scenario) -> list[str]:
    """Return the per-case names that are a score's covariates too. Every case that gets an action has them."""
    names = (name for each in scenario.features if isinstance(each, ScoreAndCovariates) for name in each.names)
    return [name for name in names if name in scenario.per_case and not variable(scenario, name).outcomes]


def observable_groups(scenario: Scenario) -> dict[str, tuple[str, ...]]:
    """Return the names of the variables in each group that is observed as one, keyed by the group's label.

    A classifier's variables make one group, having no likelihoods apart. Any other variable is a group of its own.
    """
    groups: dict[str, tuple[str, ...]] = {}
    for feature in scenario._model.features:
        if isinstance(feature, Classifier):
            groups[feature.label] = feature.names
        else:
            groups |= {each.name: (each.name,) for each in feature.variables}
    return groups


def observed_inputs(scenario: Scenario) -> tuple[Variable, ...]:
    """Return what a user types for one case. A repeated feature has its list, and its statistic if it has one."""
    lists = repeated(scenario.features)
    singles = {each.label for one in lists if statistic_of(one) is None for each in as_single_observations(one)}
    others = inputs_of(scenario)
    return (
        (*(Variable(each.name) for each in lists), *(x for x in others if x.name not in singles)) if lists else others
    )


def inputs_of(scenario: Scenario) -> tuple[Variable, ...]:
    """Return every column that deciding a case can use: the variables, and then the other per-case names."""
    return scenario._model.with_numbers(per_case_names(scenario))
