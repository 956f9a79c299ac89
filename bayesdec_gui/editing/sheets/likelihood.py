"""The table of likelihoods, in the form that each kind of feature needs."""

import math
from collections.abc import Mapping, Sequence

import msgspec

from bayesdec_gui.editing.density_text import bounded, read_bound, read_density
from bayesdec_gui.editing.edits import densities, features
from bayesdec_gui.editing.edits.shares import with_shares
from bayesdec_gui.editing.sheets.covariates import CovariatesSheet
from bayesdec_gui.editing.sheets.gaussian import GaussianSheet
from bayesdec_gui.editing.sheets.logistic import LogisticSheet
from bayesdec_gui.editing.sheets.scores import ScoresSheet
from bayesdec_gui.editing.sheets.sheet import Axis, Cell, Command, Content, EmptySheet, Header, Sheet, Span
from bayesdec_gui.editing.sheets.spreads import Spread, read_spread, sd_of
from bayesdec_gui.model.formulas import Entry
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.covariates import ScoreAndCovariates
from bayesdec_gui.model.likelihoods.density import Density, centre_and_spread, parameters
from bayesdec_gui.model.likelihoods.families import FAMILIES, FAMILY_NAMES, Mixture
from bayesdec_gui.model.likelihoods.features import Distribution, Values
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.likelihoods.typed.formula import Formula
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import uses_plain_words
from bayesdec_gui.util.checks import POSITIVE, ScenarioError
from bayesdec_gui.util.numerals import round_significant


class OutcomeSheet(Sheet):
    """Shows the likelihood of each outcome (columns) for each class (rows)."""

    def __init__(self, scenario: Scenario, position: int, feature: Values) -> None:
        super().__init__(scenario)
        self._position, self._feature = position, feature
        self.columns = [Header(name, item=i) for i, name in enumerate(feature.outcomes)]
        self.contents = feature.likelihoods
        self.column_axis = Axis(
            "outcome",
            feature.outcomes,
            lambda scenario, names: features.name_outcomes(scenario, position, names),
            lambda scenario: features.add_outcome(scenario, position),
            lambda scenario, outcome: features.remove_outcome(scenario, position, outcome),
        )

    def name(self, row: int, column: int) -> str:
        quantity = "probability" if self._feature.is_generative else "likelihood"
        return f"{quantity} of “{self._feature.outcomes[column]}” given “{self.scenario.classes[row]}”"

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        return features.with_likelihoods(self.scenario, self._position, entries)

    def is_percentage(self, row: int, column: int) -> bool:
        return self._feature.is_generative and uses_plain_words(self.scenario)

    def span(self, row: int, column: int) -> Span:
        if self._feature.is_generative:
            return Span.of_probability(self.number(row, column))
        return Span.among([values[column] for values in self._feature.likelihoods])

    def cells_summing_to_one(self, row: int, column: int) -> list[Cell]:
        return [(row, each) for each in range(len(self.columns))] if self._feature.is_generative else []


_FAMILY, _WEIGHT, _DENSITY, _SD, _VARIANCE = "family", "weight", "density", "sd", "variance"
_DENSITY_HINT = (
    "Type a formula in x, such as 2x, e^-|x| or if(x < 1, 0.75, 0.25). Its range may follow, as in 2x for 0 < x < 1. "
    "A constant factor can be left out."
)


def _names_in_row(density: Density, spread: Spread) -> Sequence[str]:
    """Return what the cells for a distribution's parameters hold."""
    if isinstance(density, Formula):
        return _DENSITY, "low", "high"
    return (
        ("mean", _VARIANCE) if isinstance(density, Normal) and spread != Spread.SD else list(parameters(type(density)))
    )


class DistributionSheet(Sheet):
    """Shows each class's family and parameters in a row, with a further row for each component of a mixture.

    A row is identified by its path: the position of the class, and then of the component in each nested mixture.
    """

    def __init__(self, scenario: Scenario, position: int, feature: Distribution, spread: Spread = Spread.SD) -> None:
        super().__init__(scenario)
        self._position, self._feature = position, feature
        self._densities = dict(densities.walk(feature.per_class))
        self._paths = list(self._densities)
        class_headers = self.rows
        self.rows = [
            class_headers[path[0]] if len(path) == 1 else Header("   part " + ".".join(str(i + 1) for i in path[1:]))
            for path in self._paths
        ]
        has_mixture = len(self._paths) > len(scenario.classes)
        names = []  # of what each cell holds, with "" for an empty cell
        for path, density in self._densities.items():
            row_names = [_FAMILY]
            if has_mixture:
                row_names.append(_WEIGHT if len(path) > 1 else "")
            names.append([*row_names, *_names_in_row(density, spread)])
        width = max(map(len, names))
        self._cell_names = [row + [""] * (width - len(row)) for row in names]
        names_by_column = [set(column) - {""} for column in zip(*self._cell_names, strict=True)]
        self.columns = [Header(min(each) if len(each) == 1 else "parameter") for each in names_by_column]
        self.contents = [
            [self._content(path, name) for name in row] for path, row in zip(self._paths, self._cell_names, strict=True)
        ]

    def _content(self, path: densities.Path, name: str) -> Content:
        if name == _FAMILY:
            return self._densities[path].family_name()
        if name == _WEIGHT:
            return densities.mixture_above(self._feature, path).weights[path[-1]]
        density = self._densities[path]
        if isinstance(density, Normal) and name == _VARIANCE:
            return round_significant(density.sd**2, 14)
        if isinstance(density, Formula) and name:
            low, high = (each if math.isfinite(each) else "∞" if each > 0 else "−∞" for each in density.bounds)
            return {_DENSITY: density.density, "low": low, "high": high}[name]
        return float(getattr(density, name)) if name else None

    def _scenario_with(self, feature: Distribution) -> Scenario:
        return features.with_feature(self.scenario, self._position, feature)

    def name(self, row: int, column: int) -> str:
        part = f"{self.rows[row].text.strip()} of " if len(self._paths[row]) > 1 else ""
        return f"{self._cell_names[row][column]} of {part}“{self.scenario.classes[self._paths[row][0]]}”"

    def explanation(self, row: int, column: int) -> str:
        if column == 0:
            return "The shape of the distribution. A mixture adds up several, each on a row of its own."
        if self.holds_density(row, column):
            return f"The {self.name(row, column)} is {self.contents[row][column]}. {_DENSITY_HINT}"
        if self._is_bound(row, column):
            return "The density is 0 beyond this bound. For none, type inf."
        return super().explanation(row, column)

    def prefix(self, row: int, column: int) -> str:
        name = self._cell_names[row][column]
        return "" if name in (self.columns[column].text, _DENSITY) else name

    def holds_choice(self, row: int, column: int) -> bool:
        return column == 0

    def holds_density(self, row: int, column: int) -> bool:
        return self._cell_names[row][column] == _DENSITY

    def holds_spread(self, row: int, column: int) -> bool:
        """Return whether the cell holds the sd or the variance of a normal."""
        return isinstance(self._densities[self._paths[row]], Normal) and self._cell_names[row][column] in (
            _SD,
            _VARIANCE,
        )

    def _is_bound(self, row: int, column: int) -> bool:
        return isinstance(self._densities[self._paths[row]], Formula) and self._cell_names[row][column] in (
            "low",
            "high",
        )

    def notes(self) -> list[str]:
        return constant_notes(self.scenario.classes, self._feature.per_class)

    def read_in(self, cell: Cell, text: str, decimal_comma: bool) -> Entry:
        name = self._cell_names[cell[0]][cell[1]]
        if name == _DENSITY:
            return text
        if self._is_bound(*cell):
            return read_bound(text, -1 if name == "low" else 1, decimal_comma)
        if self.holds_spread(*cell):
            return read_spread(text, decimal_comma, Spread.VARIANCE if name == _VARIANCE else Spread.SD)
        return self.read(text, decimal_comma)

    def choices(self, row: int, column: int) -> Sequence[str]:
        return list(FAMILY_NAMES.values()) if column == 0 else ()

    def with_choice(self, row: int, column: int, choice: str) -> Scenario:
        family = choice.strip().lower().replace(" ", "_")
        if family not in FAMILIES:
            raise ScenarioError(f"“{choice}” is not a family; choose from {', '.join(FAMILY_NAMES.values())}")
        return self._scenario_with(densities.with_family(self._feature, self._paths[row], family))

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        return self.with_typed(entries)

    def with_typed(self, entries: Mapping[Cell, Entry]) -> Scenario:
        feature = self._feature
        values: dict[densities.Path, dict[str, Entry]] = {}
        weights: dict[densities.Path, dict[int, float]] = {}
        for (row, column), value in entries.items():
            path, name = self._paths[row], self._cell_names[row][column]
            if name == _WEIGHT:
                weights.setdefault(path[:-1], {})[path[-1]] = float(value)
            else:
                values.setdefault(path, {})[name] = value
        for path, entered in values.items():  # together, so that a pasted low may pass the old high
            feature = densities.with_density(feature, path, _with_values(self._densities[path], entered))
        for path, shares in weights.items():
            old = densities.mixture_above(feature, (*path, 0))
            feature = densities.with_density(
                feature, path, Mixture(with_shares(old.weights, shares, "a weight"), old.components)
            )
        return self._scenario_with(feature)

    def span(self, row: int, column: int) -> Span:
        density, value = self._densities[self._paths[row]], self.number(row, column)
        if self._is_bound(row, column):
            return Span.around(value, centre_and_spread(density)[1] / 2)
        name = self._cell_names[row][column]
        domain = POSITIVE if name == _VARIANCE else parameters(type(density)).get(name)
        if domain is None or domain.high == 1:
            return Span.of_probability(value)
        if domain.low >= 0:
            return Span(max(value / 10, domain.low), min(value * 10, domain.high), logarithmic=True, whole=domain.whole)
        return Span.around(value, float(getattr(density, "sigma", centre_and_spread(density)[1])))

    def cells_summing_to_one(self, row: int, column: int) -> list[Cell]:
        if self._cell_names[row][column] != _WEIGHT:
            return []
        mixture_path = self._paths[row][:-1]
        return [(each, column) for each, path in enumerate(self._paths) if path[:-1] == mixture_path]

    def add_and_remove_commands(self, row: int, column: int) -> tuple[Command | None, Command | None]:
        feature, path = self._feature, self._paths[row]
        owner = f"“{self.scenario.classes[path[0]]}”"
        add = Command(
            f"Add a mixture part to {owner}", lambda: self._scenario_with(densities.add_component(feature, path))
        )
        remove = Command(
            f"Remove {self.rows[row].text.strip()} of {owner}",
            lambda: self._scenario_with(densities.remove_component(feature, path)),
        )
        return add, remove if len(path) > 1 else None


def constant_notes(classes: Sequence[str], per_class: tuple[Density, ...]) -> list[str]:
    """Return a sentence for each typed density that had to be normalised."""
    notes = []
    for (k, *parts), density in densities.walk(per_class):
        if isinstance(density, Formula) and density.constant != 1:
            part = f"Part {'.'.join(str(i + 1) for i in parts)} of " if parts else ""
            factor = (
                f"{density.constant:.6g}" if 0 < density.constant < math.inf else f"exp({density.log_constant:.6g})"
            )
            notes.append(f"{part}“{classes[k]}” is multiplied by {factor}, for an area of 1.")
    return notes


def _with_values(density: Density, entered: Mapping[str, Entry]) -> Density:
    """Return a distribution with these entries, by the names of their cells."""
    numbers = {name: float(value) for name, value in entered.items() if name != _DENSITY}
    if isinstance(density, Formula):
        low, high = numbers.get("low", density.bounds[0]), numbers.get("high", density.bounds[1])
        if len(entered) == 1 and _DENSITY in entered:
            return read_density(str(entered[_DENSITY]), density)
        return bounded(str(entered.get(_DENSITY, density.density)).removeprefix("'"), low, high)
    if _VARIANCE in numbers:
        numbers[_SD] = sd_of(numbers.pop(_VARIANCE))
    return msgspec.structs.replace(density, **numbers)


def likelihood_sheet(scenario: Scenario, position: int, spread: Spread = Spread.SD) -> Sheet:
    """Return the table for the feature at `position`, or an empty one if there is no such feature."""
    match scenario.features[position : position + 1]:
        case [Values() as feature]:
            return OutcomeSheet(scenario, position, feature)
        case [Distribution() as feature]:
            return DistributionSheet(scenario, position, feature, spread)
        case [Gaussian() as feature]:
            return GaussianSheet(scenario, position, feature, spread)
        case [Scores() as feature]:
            return ScoresSheet(scenario, position, feature)
        case [ScoreAndCovariates() as feature]:
            return CovariatesSheet(scenario, feature)
        case [LogisticModel() as feature]:
            return LogisticSheet(scenario, position, feature)
    return EmptySheet(scenario)
