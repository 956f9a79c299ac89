"""The table of likelihoods, in the form that each kind of feature needs."""

from collections.abc import Mapping, Sequence

from bayesdec_gui.editing.edits import densities, features
from bayesdec_gui.editing.edits.shares import with_shares
from bayesdec_gui.editing.sheets.gaussian import GaussianSheet
from bayesdec_gui.editing.sheets.logistic import LogisticSheet
from bayesdec_gui.editing.sheets.scores import ScoresSheet
from bayesdec_gui.editing.sheets.sheet import Axis, Cell, Command, Content, EmptySheet, Header, Sheet, Span
from bayesdec_gui.model.likelihoods.density import centre_and_spread, parameters
from bayesdec_gui.model.likelihoods.families import FAMILIES, Mixture
from bayesdec_gui.model.likelihoods.features import Distribution, Values
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError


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

    def span(self, row: int, column: int) -> Span:
        if self._feature.is_generative:
            return Span.of_probability(self.number(row, column))
        return Span.among([values[column] for values in self._feature.likelihoods])

    def cells_summing_to_one(self, row: int, column: int) -> list[Cell]:
        return [(row, each) for each in range(len(self.columns))] if self._feature.is_generative else []


_FAMILY, _WEIGHT = "family", "weight"


class DistributionSheet(Sheet):
    """Shows each class's family and parameters in a row, with a further row for each component of a mixture.

    A row is identified by its path: the position of the class, and then of the component in each nested mixture.
    """

    def __init__(self, scenario: Scenario, position: int, feature: Distribution) -> None:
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
            names.append([*row_names, *parameters(type(density))])
        width = max(map(len, names))
        self._cell_names = [row + [""] * (width - len(row)) for row in names]
        names_by_column = [set(column) - {""} for column in zip(*self._cell_names, strict=True)]
        self.columns = [Header(min(each) if len(each) == 1 else "parameter") for each in names_by_column]
        self.contents = [
            [self._content(path, name) for name in row] for path, row in zip(self._paths, self._cell_names, strict=True)
        ]

    def _content(self, path: densities.Path, name: str) -> Content:
        if name == _FAMILY:
            return self._densities[path].family()
        if name == _WEIGHT:
            return densities.mixture_above(self._feature, path).weights[path[-1]]
        return float(getattr(self._densities[path], name)) if name else None

    def _scenario_with(self, feature: Distribution) -> Scenario:
        return features.with_feature(self.scenario, self._position, feature)

    def name(self, row: int, column: int) -> str:
        part = f"{self.rows[row].text.strip()} of " if len(self._paths[row]) > 1 else ""
        return f"{self._cell_names[row][column]} of {part}“{self.scenario.classes[self._paths[row][0]]}”"

    def explanation(self, row: int, column: int) -> str:
        if column == 0:
            return "The shape of the distribution. A mixture adds up several, each on a row of its own."
        return super().explanation(row, column)

    def prefix(self, row: int, column: int) -> str:
        name = self._cell_names[row][column]
        return "" if name == self.columns[column].text else name

    def choices(self, row: int, column: int) -> Sequence[str]:
        return list(FAMILIES) if column == 0 else ()

    def with_choice(self, row: int, column: int, choice: str) -> Scenario:
        family = choice.strip().lower().replace(" ", "_")
        if family not in FAMILIES:
            raise ScenarioError(f"“{choice}” is not a family; choose from {', '.join(FAMILIES)}")
        return self._scenario_with(densities.with_family(self._feature, self._paths[row], family))

    def with_entries(self, entries: Mapping[Cell, float]) -> Scenario:
        feature = self._feature
        values: dict[densities.Path, dict[str, float]] = {}
        weights: dict[densities.Path, dict[int, float]] = {}
        for (row, column), value in entries.items():
            path, name = self._paths[row], self._cell_names[row][column]
            if name == _WEIGHT:
                weights.setdefault(path[:-1], {})[path[-1]] = value
            else:
                values.setdefault(path, {})[name] = value
        for path, entered in values.items():  # together, so that a pasted low may pass the old high
            feature = densities.with_parameters(feature, path, entered)
        for path, shares in weights.items():
            old = densities.mixture_above(feature, (*path, 0))
            feature = densities.with_density(
                feature, path, Mixture(with_shares(old.weights, shares, "a weight"), old.components)
            )
        return self._scenario_with(feature)

    def span(self, row: int, column: int) -> Span:
        density, value = self._densities[self._paths[row]], self.number(row, column)
        domain = parameters(type(density)).get(self._cell_names[row][column])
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


def likelihood_sheet(scenario: Scenario, position: int) -> Sheet:
    """Return the table for the feature at `position`, or an empty one if there is no such feature."""
    match scenario.features[position : position + 1]:
        case [Values() as feature]:
            return OutcomeSheet(scenario, position, feature)
        case [Distribution() as feature]:
            return DistributionSheet(scenario, position, feature)
        case [Gaussian() as feature]:
            return GaussianSheet(scenario, position, feature)
        case [Scores() as feature]:
            return ScoresSheet(scenario, position, feature)
        case [LogisticModel() as feature]:
            return LogisticSheet(scenario, position, feature)
    return EmptySheet(scenario)
