"""Turns a scenario's saved sections and pin into checks. No file is read until a section's results are asked for."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.check_setup import Checks, Pin, Rival
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.page_sections import OtherRule, PageSection
from bayesdec_gui.model.scenario import Scenario, pinned_scenario
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.progress import Progress

if TYPE_CHECKING:
    from bayesdec_gui.files.sources import TableSource

_KEPT = 64


class PageSources:
    """Gives the same source, rival and pin each time that one is named, so that their results outlast an edit."""

    def __init__(self) -> None:
        self._source = lru_cache(_KEPT)(_new_source)
        self._rival = lru_cache(_KEPT)(self._new_rival)
        self._pinned: Pin | None = None

    def checks(self, scenario: Scenario, on_model: bool = False) -> Checks:
        """Return the checks of a whole scenario: its pin, and the way to its sections."""
        return Checks(on_model=on_model, pinned=self._pin(scenario), of_section=self._of_section)

    def source(self, section: PageSection | None = None) -> "TableSource":
        """Return the source of a section's cases, or by default that of the scenario's own data."""
        if section is None:
            return self._source(None, None, ())
        return self._source(section.on, section.label, section.labels)

    def _of_section(self, section: PageSection, whole: Checks) -> Checks:
        return Checks(
            on_model=whole.on_model,
            source=self.source(section),
            at_priors=section.at_priors or section.on is None,
            grouping=section.grouping,
            rivals=tuple(self._rival(each, whole.pinned if each.pin else None) for each in section.vs),
        )

    def _pin(self, scenario: Scenario) -> Pin | None:
        if (earlier := pinned_scenario(scenario)) is None:
            return None
        if self._pinned is None or self._pinned.scenario is not earlier:
            from bayesdec_gui.topics.pin.result import pin  # loaded only once a rule is pinned

            self._pinned = pin(earlier)
        return self._pinned

    def _new_rival(self, other: OtherRule, pinned: Pin | None) -> Rival:
        from bayesdec_gui.files.rule_store import rule_of
        from bayesdec_gui.files.scenario_file import load

        def on_column(present: Scenario, progress: Progress) -> Rule:
            # Only the positive class is asked of this analysis, and that needs no rows and no limits.
            owner = Analysis(replace(present, limits=()), Unavailable("they are not needed here"))
            return self.source().rival_on_column(owner, other.column, progress).rule_against(present, progress)

        def fixed(progress: Progress) -> Rule:
            if other.path:
                return rule_of(load(other.path), progress)
            if pinned is None:
                raise ScenarioError("no rule is pinned")
            return rule_of(pinned.scenario, progress)

        if other.column:
            return Rival(other.title, on_column, other.column)
        rule = Deferred(fixed)
        return Rival(other.title, lambda _, progress: rule.get(progress))


def _new_source(on: TableSpec | None, label: str | None, labels: tuple[tuple[str, str], ...]) -> "TableSource":
    from bayesdec_gui.files.sources import TableSource  # polars loads only when a table is wanted

    return TableSource(on, label=label, labels=dict(labels) or None)
