"""The decision rule: a fixed value that holds all that it takes to decide a case, and no rows of data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_gui.model.likelihoods.features import Value, Variable
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.model.rule_digest import decision_keys
from bayesdec_gui.model.rule_options import Limit, group_columns
from bayesdec_gui.model.saved_rule import ColumnSummary, SavedRule
from bayesdec_gui.model.scenario import Scenario, all_actions, model_of, per_case_names, table_of_rule
from bayesdec_gui.rules.adjustment import Adjustment, Cuts, only_number
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.case import Case, belief_given
from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.odds import OddsCut, odds_cuts
from bayesdec_gui.rules.overruling import Overruling
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.rules.restoring import restored_adjustment
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.slices import Slicer
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.group_codes import group_key
from bayesdec_gui.util.remembering import remembered


@dataclass(frozen=True, eq=False)
class Rule:
    """Gives an action for any observation: the model turns it into posteriors, and the policy picks from those.

    Deciding, backtests, exported code and the estimator need only the rule, and never its scenario. A rule that is
    only tried, as in a sweep, needs no more than the first two fields.
    """

    model: ProbabilityModel
    policy: Policy
    limits: tuple[Limit, ...] = ()
    """The limits that the policy's adjustment was solved for, or that fixed cuts are only checked against."""
    per_case: tuple[str, ...] = ()
    """The names of the columns that each case needs for its own losses."""
    saved: SavedRule = field(default_factory=SavedRule)
    """Where the rule came from: its digest, and what is known of the rows that it was made from."""
    made_from: Mapping[str, Any] = field(default_factory=dict)
    """The priors, the losses and the limits as the user stated them, for exported code to record."""
    shown_groups: Mapping[str, str] = field(default_factory=dict)
    """The groups, by their columns, of the one case that thresholds and regions are given for."""

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}  # and not the cached regions

    @property
    def is_limited(self) -> bool:
        """Whether limits or fixed cuts change the rule, so that it need not have the least risk."""
        return self.policy.adjustment is not None

    @cached_property
    def overruling(self) -> Overruling | None:
        """What explains any action that is not the one of least risk, or None if no limit changes the rule."""
        is_overruled = self.is_limited and self.limits and not self.policy.has_fixed_cuts
        return Overruling(self.policy, self.limits, self.model.classes) if is_overruled else None

    @property
    def queued_actions(self) -> tuple[int, ...]:
        """The positions of the actions with a count or a limit on their share, that are chosen by their risk."""
        if self.policy.has_fixed_cuts:
            return ()
        named, width = {each.of for each in self.limits if each.on == "action"}, self.policy.typical_losses.shape[1]
        return tuple(a for a, name in enumerate(self.policy.actions[:width]) if name in named and width > 1)

    @property
    def is_limited_at_an_example(self) -> bool:
        """Whether its limits were solved at one value of what differs from case to case, as release 2 allowed."""
        has_rates = any(each.count is None for each in self.limits)
        return bool(has_rates and self.per_case) and self.saved.solved_on == "model"

    @cached_property
    def inputs(self) -> tuple[Variable, ...]:
        """Every column that deciding a case can use: the variables, and then the other per-case names."""
        return self.model.with_numbers(self.per_case)

    @property
    def group_columns(self) -> tuple[str, ...]:
        """The names of the columns that say which groups a case is in, for the limits that hold in each."""
        return group_columns(self.limits)

    @property
    def own_columns(self) -> tuple[str, ...]:
        """The keys of what a case has among its `Columns` apart from evidence: its losses' values, and its groups."""
        return (*self.per_case, *map(group_key, self.group_columns))

    def column_summary(self, name: str) -> ColumnSummary:
        """Return what is known of a variable's values in the training rows, which may be nothing."""
        table, training = self.saved.table, self.saved.training
        if table is None or training is None:
            return ColumnSummary()
        return training.columns.get(table.column_of.get(name, name), ColumnSummary())

    def adjusted(self, adjustment: Adjustment | None) -> "Rule":
        """Return the same rule under another adjustment for limits, or under none."""
        if adjustment is self.policy.adjustment:
            return self
        return replace(self, policy=replace(self.policy, adjustment=adjustment))

    @cached_property
    def group_variables(self) -> tuple[Variable, ...]:
        """Each column whose groups have a rule of their own, with those groups as its outcomes."""
        groups = self.policy.named_groups
        return tuple(
            Variable(column, tuple(each.name for each in groups if each.column == column), new_is_missing=True)
            for column in dict.fromkeys(each.column for each in groups)
        )

    def in_groups(self, names: Mapping[str, str]) -> "Rule":
        """Return the rule for the cases in these groups, given by their columns. With none, it is for a new group."""
        adjustment = self.policy.adjustment
        return self if adjustment is None else self.adjusted(adjustment.in_groups(names))

    @cached_property
    def shown_policy(self) -> Policy:
        """The policy in the `shown_groups`. Everything below is for those, since one case is in one group."""
        return self.in_groups(self.shown_groups).policy

    def case(self, observed: Mapping[str, Value]) -> Case:
        """Decide one case. Variables that are not observed are marginalised."""
        return Case(self.model, self.shown_policy, observed)

    def action_with_gaps(self, held: Mapping[str, Value]) -> int:
        """Return the position of the action for a row that has these values, and a gap in every other column.

        A gap can be evidence itself, which it is not for a `case` in which something is yet to be observed.
        """
        columns = {
            each.name: np.array([each.code(held[each.name]) if each.name in held else np.nan])
            for each in self.model.variables
        }
        evidence = {name: x for name, x in columns.items() if name not in self.policy.losses.column_names}
        return int(self.policy.choose(belief_given(self.model, columns, 1), evidence)[0])

    def action_if_unobserved(self, name: str | None) -> int:
        """Return the position of the action for a case with nothing observed: the one named, or the rule's own.

        Raises ScenarioError if there is no action of that name.
        """
        if name is None:
            return self.action_with_gaps({})
        if name not in self.policy.actions:
            known = ", ".join(f"“{each}”" for each in self.policy.actions)
            raise ScenarioError(f"no action is called “{name}” (if_unobserved=); the scenario has {known}")
        return self.policy.actions.index(name)

    def holding(self, held: Mapping[str, Value]) -> Slicer:
        """Return a view of the rule with these variables fixed, from which it can be cut along one or two others."""
        return Slicer(self.model, self.shown_policy, held)

    def showing(self, shown: Sequence[str], observed: Mapping[str, Value]) -> Slicer:
        """Return the view for a plot along the `shown` axes, with the other variables fixed as observed."""
        return Slicer.showing(self.model, self.shown_policy, shown, observed)

    @cached_property
    def axis(self) -> AxisRule | None:
        """The whole rule as regions along the model's only variable, or None if it has several or none."""
        if len(self.model.axes) != 1 or len(self.model.features) > 1:
            return None
        return self.holding({}).along(self.model.axes[0].name)

    @property
    def line(self) -> Rule1D | None:
        """The whole rule as thresholds, or None unless the model's only variable is a number."""
        return self.axis if isinstance(self.axis, Rule1D) else None

    @property
    def table(self) -> DiscreteRule | None:
        """The whole rule as an action for each outcome, or None unless the model's only variable has outcomes."""
        return self.axis if isinstance(self.axis, DiscreteRule) else None

    @property
    def odds_cuts(self) -> tuple[OddsCut, ...]:
        """For two classes, the posterior odds at which the action changes. More classes have none."""
        return odds_cuts(self.shown_policy) if len(self.model.classes) == 2 else ()


def solve(model: ProbabilityModel, losses: Losses) -> Rule:
    """Return the rule of least risk. Its regions and thresholds are computed when they are first read."""
    return Rule(model, _policy(losses))


def unlimited_rule(scenario: Scenario) -> Rule:
    """Solve a scenario under its own losses, but without its limits."""
    return Rule(
        model_of(scenario),
        _policy(Losses.of(scenario)),
        per_case=per_case_names(scenario),
        shown_groups=scenario.groups,
    )


def fixed_cuts_of(scenario: Scenario) -> Cuts | None:
    """Return the user's own cuts as an adjustment, or None if the scenario has none."""
    if (fixed := scenario.fixed_cuts) is None:
        return None
    actions = np.array([all_actions(scenario).index(name) for name in fixed.actions], np.intp)
    return Cuts(only_number(model_of(scenario)), np.array(fixed.at), actions, are_fixed=True)


def restored_rule(scenario: Scenario, saved: SavedRule) -> Rule:
    """Return the rule that was saved as the solution of this scenario. Nothing is solved, and no file is read."""
    model, losses, table = model_of(scenario), Losses.of(scenario), table_of_rule(scenario)
    if saved.own_actions:
        losses = replace(losses, own_actions=saved.own_actions)
    training = saved.training
    if table is None or (training is not None and training.labels != table.labels):
        training = None  # the classes have changed since the rows were counted
    return Rule(
        model,
        Policy(losses, fixed_cuts_of(scenario) or restored_adjustment(saved.adjustment, model)),
        scenario.limits,
        per_case_names(scenario),
        saved.changed(table=table and table.without_place(), training=training),
        ({"title": scenario.title} if scenario.title else {}) | decision_keys(scenario),
    )


# Cached, so that an edit which leaves the losses alone reuses the policy, and whatever is cached by it.
_policy = remembered(16)(Policy)
