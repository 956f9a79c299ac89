"""The likelihood table of a Gaussian feature: a column for each variable, and a few rows for each class."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from bayesdec_gui.core.edits import features, gaussians
from bayesdec_gui.core.edits.shares import reshared
from bayesdec_gui.core.model.likelihoods.gaussian import ClassModel, Gaussian
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.sheet import Axis, Cell, Command, Content, Header, Sheet, Span
from bayesdec_gui.core.util.numerals import tidy

_WEIGHT, _MEAN, _SD = -3, -2, -1


class _Row(NamedTuple):
    k: int
    part: int
    holds: int
    """One of the three above, or else the variable whose correlations it holds."""


class GaussianSheet(Sheet):
    def __init__(self, scenario: Scenario, position: int, feature: Gaussian) -> None:
        super().__init__(scenario)
        self._position, self._feature = position, feature
        self._rows = [
            _Row(k, part, holds)
            for k, model in enumerate(feature.per_class)
            for part in range(len(model.normals))
            for holds in range(_WEIGHT if model.components else _MEAN, len(feature.names) - 1)
        ]
        self.rows = [self._header(row) for row in self._rows]
        self.columns = [Header(name, item=i) for i, name in enumerate(feature.names)]
        self.contents = [self._contents(row) for row in self._rows]
        self.column_axis = Axis(
            "variable",
            feature.names,
            lambda scenario, names: features.name_variables(scenario, position, names),
            lambda scenario: features.add_dimension(scenario, position),
            lambda _, axis: self._with(gaussians.without_dimension(feature, axis)),
        )

    def _with(self, feature: Gaussian) -> Scenario:
        return features.with_feature(self.scenario, self._position, feature)

    def _header(self, row: _Row) -> Header:
        name = self.scenario.classes[row.k]
        if row.holds == _WEIGHT:
            return Header(f"{name}, part {row.part + 1}", row.k, row.k)
        if row.holds == _MEAN and not self._feature.per_class[row.k].components:
            return Header(f"{name}: mean", row.k, row.k)
        what = {_MEAN: "mean", _SD: "sd"}.get(row.holds) or f"corr. {self._feature.names[row.holds]}"
        return Header(f"     {what}")

    def _contents(self, row: _Row) -> list[Content]:
        model = self._feature.per_class[row.k]
        normal = model.normals[row.part]
        if row.holds == _WEIGHT:
            return [model.shares[row.part], *[None] * (len(normal.mean) - 1)]
        if row.holds == _MEAN:
            return list(normal.mean)
        # These are worked out from the covariance, so their last digit is noise.
        values = normal.sds if row.holds == _SD else normal.correlations[row.holds]
        return [tidy(value, 14) if i > row.holds else None for i, value in enumerate(values)]

    def name(self, row: int, column: int) -> str:
        (k, part, holds), names = self._rows[row], self._feature.names
        owner = f"part {part + 1} of " * bool(self._feature.per_class[k].components) + f"“{self.scenario.classes[k]}”"
        if holds == _WEIGHT:
            return f"weight of {owner}"
        what = {_MEAN: "mean of", _SD: "sd of"}.get(holds) or f"correlation of {names[holds]} and"
        return f"{what} {names[column]} in {owner}"

    def prefix(self, row: int, column: int) -> str:
        return "weight" if (self._rows[row].holds, column) == (_WEIGHT, 0) else ""

    def edited(self, entries: Mapping[Cell, float]) -> Scenario:
        feature = self._feature
        given: dict[tuple[int, int], dict[int, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
        for (row, column), value in entries.items():
            k, part, holds = self._rows[row]
            given[k, part][holds][column] = value
        for (k, part), rows in given.items():
            pairs = {(i, j): value for i, values in rows.items() if i >= 0 for j, value in values.items()}
            normal = gaussians.edited(feature.per_class[k].normals[part], rows[_MEAN], rows[_SD], pairs)
            feature = gaussians.with_component(feature, k, part, normal)
        for k, model in enumerate(feature.per_class):
            if shares := {part: rows[_WEIGHT][0] for (own, part), rows in given.items() if own == k and rows[_WEIGHT]}:
                feature = feature.with_class(
                    k, ClassModel.of(model.normals, reshared(model.shares, shares, "a weight"))
                )
        return self._with(feature)

    def span(self, row: int, column: int) -> Span:
        (k, part, holds), value = self._rows[row], self.number(row, column)
        normal = self._feature.per_class[k].normals[part]
        if holds == _WEIGHT:
            return Span.of_probability(value)
        if holds == _MEAN:
            return Span.around(value, float(normal.sds[column]))
        if holds == _SD:
            return Span(value / 10, value * 10, logarithmic=True)
        low, high = gaussians.correlation_range(normal, (holds, column))
        return Span(low + (high - low) / 200, high - (high - low) / 200, unit=1.0)

    def peers(self, row: int, column: int) -> list[Cell]:
        weights = [i for i, each in enumerate(self._rows) if (each.k, each.holds) == (self._rows[row].k, _WEIGHT)]
        return [(each, 0) for each in weights if row in weights]

    def extras(self, row: int) -> list[Command]:
        (k, part, _), feature = self._rows[row], self._feature
        owner = f"“{self.scenario.classes[k]}”"
        changes: dict[str, Callable[[], Gaussian]] = {
            "Shared: one pooled covariance for all": lambda: gaussians.shared(feature, self.scenario.priors),
            "Diagonal: no correlations": lambda: gaussians.diagonal(feature),
            "Spherical: one sd in every direction": lambda: gaussians.spherical(feature),
            f"Add a mixture part to {owner}": lambda: gaussians.add_part(feature, k),
        }
        if feature.per_class[k].components:
            changes[f"Remove part {part + 1} of {owner}"] = lambda: gaussians.remove_part(feature, k, part)
        return [self._command(name, change) for name, change in changes.items()]

    def _command(self, name: str, change: Callable[[], Gaussian]) -> Command:
        return Command(name, lambda: self._with(change()))
