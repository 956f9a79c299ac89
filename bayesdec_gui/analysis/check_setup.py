"""What the user has asked to hold a rule against: other cases, groups of them, and other rules.

A scenario's `sections` and `pin` say this in a form that is saved, and `files/page.py` turns that into these.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Protocol

from bayesdec_gui.data.labelled_rows import Grouping, Groups, LabelledRows
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.model.page_sections import PageSection
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Deferred
from bayesdec_gui.util.progress import Progress


class RowSource(Hashable, Protocol):
    """Reads one table of labelled cases. `owner` is the scenario whose own data it may be.

    Each method raises ScenarioError if the table cannot be read so.
    """

    @property
    def is_own_data(self) -> bool:
        """Whether the table is the owner's own data."""

    def name(self, owner: Scenario) -> str:
        """Return what to call the table."""

    def matched_labels(self, owner: Scenario) -> Mapping[str, str]:
        """Return the class that each of the table's labels means, where the user has said so."""

    def version(self, owner: Scenario) -> Hashable:
        """Return a value that changes whenever the table does."""

    def rows(self, owner: Scenario, rule: Rule, progress: Progress) -> LabelledRows:
        """Return the labels and the inputs, as the owner's rule reads them."""

    def columns(self, owner: Scenario, other: Rule, progress: Progress) -> Mapping[str, Floats]:
        """Return the inputs of another rule, for the same rows."""

    def groups(self, owner: Scenario, grouping: Grouping, progress: Progress) -> Groups:
        """Return the group of each row."""


@dataclass(frozen=True, eq=False)
class Rival:
    """Names another rule to compare with."""

    name: str
    rule_against: Callable[[Scenario, Progress], Rule]
    """Returns its rule, given the scenario that it is compared with. Raises ScenarioError if it has none."""
    column: str | None = None
    """The other column of the data that it decides from, if it is the same decision problem but for that."""


@dataclass(frozen=True, eq=False)
class Pin:
    """Holds an earlier rule to show as "before", with its figures as they were then."""

    scenario: Scenario
    rule: Rule
    positive: int | None
    headline: Deferred[Performance] | None
    """Its overall figures, if it had any."""
    examined: Deferred[Performance] | None
    """Its figures on the cases that Evaluate showed, if there were any."""


@dataclass(frozen=True, kw_only=True)
class Checks:
    """Holds the cases, the grouping and the rival rules of one section or command, and the pinned rule."""

    on_model: bool = False
    """Whether to evaluate under the model although there are data."""
    source: RowSource | None = None
    """The cases to backtest and compare on, or None for neither."""
    at_priors: bool = False
    """Whether those cases are weighted to the scenario's priors, and not taken at their own mix of classes."""
    grouping: Grouping | None = None
    rivals: tuple[Rival, ...] = ()
    name: str = ""
    """What to call the scenario's own rule beside its rivals, if not by its evidence."""
    pinned: Pin | None = None
    of_section: "Callable[[PageSection, Checks], Checks] | None" = None
    """Gives the checks of one of the scenario's sections, given these. It is None where the sections are not wanted."""

    @property
    def is_on_other_cases(self) -> bool:
        """Whether the cases are others than the scenario's own data."""
        return self.source is not None and not self.source.is_own_data

    @property
    def is_backtest(self) -> bool:
        """Whether the rule is to be backtested, as it is on another file or by groups."""
        return self.is_on_other_cases or (self.source is not None and self.grouping is not None)


NO_CHECKS = Checks()
