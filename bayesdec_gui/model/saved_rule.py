"""The key `rule` of a scenario: what solving it found, and all that the rule needs to know of its training rows.

Nothing here is a row of data, and nothing grows with the number of rows.
"""

from typing import Any, Generic, Literal, Self, TypeVar

import msgspec

from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.util.checks import Matrix, Row, ScenarioError


class _Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Serves as the base of the parts of a saved rule."""

    def changed(self, **changes: Any) -> Self:
        """Return a copy with these fields replaced."""
        return msgspec.structs.replace(self, **changes)


class SavedGroupPrices(_Record, frozen=True):
    """Holds what is added to the losses of only those cases that have one variable in a range."""

    variable: int
    """The position of the variable."""
    table: Matrix
    low: float | None = None
    """The least value that is in the range, or None if it has no lower end."""
    high: float | None = None
    """The least value that is above the range, or None if it has no upper end."""


class Count(_Record, frozen=True):
    """Holds how many cases may get one action, and how the training rows filled those places."""

    action: int
    """The position of the action."""
    most: float
    in_each: str | None = None
    """The column each of whose groups has so many places, or None if a whole file has."""
    usual_gain: float = 0.0
    """The gain that would let in as many of the rows as did win places. It is the price for a case with no batch."""
    groups: int = 0
    full: int = 0
    """How many groups the rows had, and how many of them had no place left."""
    fullest: float = 0.0
    """The most places that one group took."""


Own = TypeVar("Own")


class SavedGroup(_Record, Generic[Own], frozen=True):
    """Holds the prices that are added for one group of a column, or the cuts that it has in place of the others'."""

    column: str
    name: str
    own: Own


class SavedPrices(_Record, frozen=True, tag_field="kind", tag="prices"):
    """Holds each limit's price, and what the prices add together to each loss, as classes × actions."""

    by_limit: Row
    table: Matrix
    groups: tuple[SavedGroupPrices, ...] = ()
    counts: tuple[Count, ...] = ()
    in_groups: "tuple[SavedGroup[SavedPrices], ...]" = ()


class SavedCuts(_Record, frozen=True, tag_field="kind", tag="cuts"):
    """Holds rising cuts on the model's one number, and the position of the action in each interval."""

    at: Row
    actions: tuple[int, ...]
    if_missing: int | None = None
    """The position of the action for a case with no score, if the limits were solved on any such."""
    binding: tuple[int, ...] = ()
    """The positions of the limits that the cuts are there to meet, if there are several limits."""
    in_groups: "tuple[SavedGroup[SavedCuts], ...]" = ()


class SavedActions(_Record, frozen=True, tag_field="kind", tag="listed"):
    """Holds the position of the action for each of some rows of log posteriors, in which None stands for −∞."""

    log_posteriors: tuple[tuple[float | None, ...], ...]
    actions: tuple[int, ...]
    binding: tuple[int, ...] = ()
    """The positions of the limits that the list is there to meet, if there are several limits."""


SavedAdjustment = SavedPrices | SavedCuts | SavedActions

Shortfall = Literal["few cases", "no rule", "no cross-validation"]
"""Why a limit has less than the default confidence."""


class SavedConfidence(_Record, frozen=True):
    """Holds the confidence with which one limit holds on new cases, which is 0 if it has none."""

    level: float
    shortfall: Shortfall | None = None


class SavedGroupLimit(_Record, frozen=True):
    """Holds how the rule stands against a limit in one of its groups."""

    limit: int
    """The position of the limit."""
    name: str
    cases: float
    """How many of the group's cases are in the classes that the rate is counted among."""
    allowed: float
    reached: float | None
    confidence: SavedConfidence
    stands_alone: bool = False
    """Whether the confidence is the group's own, and not one that it shares with the other groups and limits."""


class SavedFigures(_Record, frozen=True):
    """Holds how the rule did on some rows."""

    priors: Row
    """The weight of each class among the rows that got an action."""
    counts: Row
    """The number of those cases in each class."""
    conditional: Matrix
    """The share of each class (rows) that got each action (columns)."""
    class_risks: Row
    risk_interval: tuple[float, float] | None = None
    auc: float | None = None
    auc_interval: tuple[float, float] | None = None
    discount: tuple[Row, Row] | None = None
    """What turns the `counts` into independent cases: labelled ones, and any. None if they are such already."""
    estimated: tuple[Matrix, float] | None = None
    """The part of `conditional`, and the share of the loss, that comes from rows with no label, if there are any."""


class SavedEstimate(_Record, frozen=True):
    """Holds a figure with its 95% interval."""

    value: float
    interval: tuple[float, float] | None = None


class Derivation(_Record, frozen=True):
    """Holds what a validation is set beside. Where it matters, the second of two classes is the positive one."""

    is_cross_validated: bool = False
    auc: SavedEstimate | None = None
    calibration_slope: SavedEstimate | None = None
    calibration_intercept: SavedEstimate | None = None
    brier_score: SavedEstimate | None = None
    roc: Matrix = ()
    """The false and the true positive rates at a few dozen points of the curve."""

    def __post_init__(self) -> None:
        if self.roc and (len(self.roc) != 2 or len(self.roc[0]) != len(self.roc[1]) or not self.roc[0]):
            raise ScenarioError("a ROC curve needs two rows of equal length")


class Histogram(_Record, frozen=True):
    """Holds how one quantity was spread in each class, against which new cases are tested for a change."""

    edges: Row
    """The rising ends of the bins. The first bin and the last are open."""
    counts: Matrix
    """The number of cases in each class (rows) and bin (columns)."""

    def __post_init__(self) -> None:
        if any(len(row) != len(self.edges) + 1 for row in self.counts):
            raise ScenarioError("a histogram needs one count more in each row than it has edges")


class ColumnSummary(_Record, frozen=True):
    """Describes one column of the training rows, in rounded numbers."""

    range: tuple[float, float] | None = None
    medians: tuple[float | None, ...] = ()
    """The median in each class, if the column is the model's one number."""
    histogram: Histogram | None = None


class TableLayout(_Record, frozen=True):
    """Says where the columns stood in the training file, so that new cases with no header can be read alike."""

    width: int
    has_header: bool
    places: dict[str, int]
    """The position of the label and of each column of evidence."""


class Training(_Record, frozen=True):
    """Describes the rows that a rule was made from."""

    fingerprint: str
    """The fingerprint of the rows as they were read."""
    cases_fingerprint: str
    """The fingerprint of the complete rows as the model codes them, by which a backtest knows them again."""
    labels: tuple[str, ...]
    """The label of each class that the counts are for."""
    counts: Row
    columns: dict[str, ColumnSummary]
    loss_fingerprints: dict[str, str] = {}
    """A fingerprint for each column that the losses depend on."""
    loss_spans: dict[str, Row] = {}
    """A few round values that span each of those columns, at which the rule is shown."""
    layout: TableLayout | None = None
    sizes: Row = ()
    """How many independent, labelled cases the `counts` are worth, if that is fewer."""
    other_columns: tuple[str, ...] = ()
    """The table's columns with few values, apart from the label. In new cases, none of them is taken for that."""

    def __post_init__(self) -> None:
        by_class: list[tuple[object, ...]] = [self.counts, self.sizes or self.counts]
        for each in self.columns.values():
            by_class += filter(None, [each.medians, () if each.histogram is None else each.histogram.counts])
        if any(len(each) != len(self.labels) for each in by_class):
            raise ScenarioError("the counts and the medians need an entry for each label")


class SavedRule(_Record, frozen=True):
    """Holds a solved rule. All but `table` and `training` count only while `digest` matches the scenario."""

    digest: str = ""
    """A hash of the adjustment and of the keys that it was solved for, or "" if nothing has been solved."""
    solved_on: Literal["model", "data"] | None = None
    """The cases that the limits were solved on, or None if there are no limits."""
    adjustment: SavedAdjustment | None = None
    """How the limits change the choice of action, or None if they do not."""
    allowed: Row = ()
    """The rate that each limit was held to, if a confidence made any lower than the limit's own."""
    confidences: tuple[SavedConfidence, ...] = ()
    """The confidence that each limit got, if any asked for one on data."""
    groups: tuple[SavedGroupLimit, ...] = ()
    is_complete: bool = True
    """False if the search had too many rules to try them all."""
    is_cross_validated: bool = False
    """Whether limits with a confidence were counted on held-out rows."""
    own_actions: tuple[int, ...] = ()
    """The position of each class's own action, if that depends on the rows' losses."""
    figures: SavedFigures | None = None
    """The count on the training rows."""
    on_new_cases: SavedFigures | None = None
    """The same under cross-validation, if the rule was chosen on those rows."""
    derivation: Derivation | None = None
    posteriors: tuple[Histogram, ...] = ()
    """How the first few posteriors were spread among the training rows, if there are several variables."""
    table: DataSpec | None = None
    """What the training table's columns and codes meant, but not where it is. It counts if there is no `data`."""
    training: Training | None = None

    def unsolved(self) -> "SavedRule":
        """Return only what is known of the training rows, which no edit can outdate."""
        return SavedRule(table=self.table, training=self.training)
