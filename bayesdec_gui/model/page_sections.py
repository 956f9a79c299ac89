"""The sections that the user has added to the page of results: validations, subgroups and comparisons."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any, Literal, Self

import msgspec

from bayesdec_gui.data.labelled_rows import DateOrder, Grouping, Period
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.util.checks import ScenarioError

PINNED_NAME = "the pinned rule"


class OtherRule(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Names a rule to compare with: that of another column of the data, of a scenario file, or of the pin."""

    column: str = ""
    path: str = ""
    pin: bool = False
    name: str = ""
    """What to call it, if not by its column or its file."""

    def __post_init__(self) -> None:
        if bool(self.column) + bool(self.path) + self.pin != 1:
            raise ScenarioError("a rule to compare with has exactly one of column, path and pin")

    @property
    def title(self) -> str:
        """What the results call it."""
        return self.name or self.column or PurePath(self.path).stem or PINNED_NAME


class PageSection(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Says what one section holds the rule against. It names its cases, and holds none of their rows."""

    on: TableSpec | None = None
    """The file of other cases, or None for the scenario's own data."""
    label: str | None = None
    """That file's column of true classes, where the user has chosen it."""
    labels: tuple[tuple[str, str], ...] = ()
    """Each of that file's labels that the user has matched, with the label that it means, or "" for none."""
    at_priors: bool = False
    """Whether that file's cases are weighted to the priors, as the scenario's own data always are."""
    by: str | None = None
    period: Period | None = None
    dates: DateOrder | None = None
    vs: tuple[OtherRule, ...] = ()
    plot: str | None = None
    """The name of the plot that the user chose, if they did."""

    def __post_init__(self) -> None:
        if self.on is None and self.by is None and not self.vs:
            raise ScenarioError("a section needs a file (on), a column to split by (by) or rules to compare with (vs)")
        if self.on is not None and (self.on.text or not self.on.path):
            raise ScenarioError("a section's other cases need a path, and no text")
        if self.vs and self.by is not None:
            raise ScenarioError("a comparison cannot be split; put “by” in a section of its own")

    @property
    def kind(self) -> Literal["validation", "subgroups", "comparison"]:
        """What the section is for."""
        return "comparison" if self.vs else "subgroups" if self.on is None else "validation"

    @property
    def grouping(self) -> Grouping | None:
        """How its cases are parted into groups, if they are."""
        return None if self.by is None else Grouping(self.by, self.period, self.dates)

    @property
    def cases_name(self) -> str:
        """What to call its file, with any sheet that was chosen; or "" if it has none."""
        if self.on is None:
            return ""
        return self.on.file_name if self.on.sheet is None else f"{self.on.file_name} ({self.on.sheet})"

    @property
    def title(self) -> str:
        """Its heading, such as "Subgroups by sex"."""
        parts = {
            "with": ", ".join(each.title for each in self.vs),
            "on": self.cases_name,
            "by": self.by if self.period is None else f"{self.period} of {self.by}",
        }
        return " ".join([self.kind.capitalize(), *(f"{word} {text}" for word, text in parts.items() if text)])

    def changed(self, **changes: Any) -> Self:
        """Return a copy with these fields replaced."""
        return msgspec.structs.replace(self, **changes)

    def split(self, grouping: Grouping | None) -> Self:
        """Return a copy whose cases are parted in another way, or not at all."""
        by, period, dates = grouping or (None, None, None)
        return self.changed(by=by, period=period, dates=dates, plot=None)

    def on_cases_of(self, other: "PageSection | None") -> Self:
        """Return a copy that is on another section's file, or on the scenario's own data."""
        if other is None:
            return self.changed(on=None, label=None, labels=(), at_priors=False)
        return self.changed(on=other.on, label=other.label, labels=other.labels)

    def with_paths(self, change: Callable[[str], str]) -> Self:
        """Return a copy with `change` applied to the path of each file that it names."""
        return self.changed(
            on=self.on and msgspec.structs.replace(self.on, path=change(self.on.path)),
            vs=tuple(msgspec.structs.replace(each, path=change(each.path)) if each.path else each for each in self.vs),
        )


def without_the_pin(sections: Iterable[PageSection]) -> Iterator[PageSection]:
    """Yield the sections with the pinned rule taken out, less any comparison that then has no other rule."""
    for section in sections:
        others = tuple(each for each in section.vs if not each.pin)
        if others or not section.vs:
            yield section.changed(vs=others)
