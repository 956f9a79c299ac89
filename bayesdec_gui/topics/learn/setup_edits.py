"""Functions that make and change a learning set-up: its cases, its model and its prior."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayesdec_gui.editing.edits.repeats import without_repeats
from bayesdec_gui.editing.edits.structure import fresh_name
from bayesdec_gui.fitting.conjugate import PoissonRate, Proportions
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.learning_setup import MAX_CASES, Cell, DataSample, Learning, LearningModel
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.features import Columns, draw_categories
from bayesdec_gui.model.scenario import Scenario, model_of, variables
from bayesdec_gui.topics.learn.lessons import ConjugateLesson, RegressionLesson, columns_for, lesson_of
from bayesdec_gui.topics.learn.loss.shapes import PRESETS
from bayesdec_gui.util.arrays import SEED
from bayesdec_gui.util.checks import Matrix, ScenarioError
from bayesdec_gui.util.numerals import round_significant, rounded

CaseRows = tuple[tuple[Cell, ...], ...]
_LARGEST_LEAST_COUNT = 2  # whole numbers that never come this low are more likely rounded measurements
_INITIAL_CASES = 20


def _rows(*columns: Sequence[Cell]) -> CaseRows:
    return tuple(zip(*columns, strict=True))


_PATIENTS = Learning(
    "normal",
    ("class", "marker"),
    _rows(["cancer", "healthy"] * 5, [7.1, 4.6, 6.4, 5.2, 7.9, 3.5, 6.9, 4.9, 5.7, 4.3]),
    "class",
)
SAMPLES: dict[LearningModel, Learning] = {
    "proportion": Learning("proportion", ("toss",), _rows("111010011")),
    "normal": _PATIENTS,
    "normal-known-sd": _PATIENTS.changed(model="normal-known-sd"),
    "poisson": Learning(
        "poisson",
        ("class", "faults"),
        _rows(["worn", "sound"] * 4, [5.0, 1.0, 3.0, 0.0, 6.0, 2.0, 4.0, 1.0]),
        "class",
    ),
    "linear": Learning("linear", ("x", "y"), _rows([-0.6, 0.5, -0.1, 0.2, 0.7], [0.1, 1.5, 1.9, 0.4, 2.6])),
    "logistic": _PATIENTS.changed(model="logistic"),
}


def setup_of(scenario: Scenario, data: AlignedData | None) -> Learning:
    """Return the scenario's learning set-up, or a default one until the user changes something.

    The default has the scenario's rows, or else a few cases drawn from its model, or else the sample of tosses.
    """
    if (setup := scenario.learning) is not None:
        if setup.from_data is None or data is None:
            return setup
        names, cases = _sampled_cases(scenario, data, setup.from_data)
        is_same_table = names == setup.columns and set(setup.classes) <= set(scenario.classes)
        return setup.changed(cases=cases) if is_same_table else from_data(scenario, setup, data, setup.from_data.most)
    try:
        first = next(iter(variables(scenario)), None)
        model: LearningModel = "proportion"
        if first is not None and not first.outcomes:
            model = "poisson" if first.counts else "normal"
        start = SAMPLES[model].changed(keep_priors=True)
        # A case has no weight, so weighted rows are better stood for by the model that was fitted to them.
        if data is not None and (data.dataset.labelled.weights is None or not model_of(scenario).is_generative):
            return from_data(scenario, start, data)
        return draw_cases(scenario, start, max(_INITIAL_CASES // len(scenario.classes), 5), SEED, per_class=True)
    except ScenarioError:
        return SAMPLES["proportion"]


def is_a_sample(setup: Learning) -> bool:
    """Return whether the cases are one of the built-in `SAMPLES`."""
    return any(setup.cases == each.cases for each in SAMPLES.values())


def draw_cases(scenario: Scenario, setup: Learning, size: int, seed: int, per_class: bool) -> Learning:
    """Return `setup` with new cases drawn at random from the scenario's model.

    If `per_class`, there are `size` cases of each class, in turn. Otherwise there are `size` in all, with classes drawn
    from the priors. With the same seed, a longer draw starts with the cases of a shorter one.
    """
    if not all(feature.is_generative for feature in scenario.features):
        raise ScenarioError("these features do not say how often each case occurs, so none can be drawn")
    scenario, n_classes = without_repeats(scenario), len(scenario.classes)  # each case is one observation
    n_cases = size * n_classes if per_class else size
    if n_cases > MAX_CASES:
        raise ScenarioError(f"learning takes at most {MAX_CASES:,} cases")
    # Row 0 of the uniform numbers picks the class, and each feature has its own block of the other rows.
    block_sizes = [len(feature.variables) + 1 for feature in scenario.features]
    uniforms = np.random.default_rng(seed).uniform(1e-12, 1, (n_cases, 1 + sum(block_sizes))).T
    blocks = np.split(uniforms[1:], np.cumsum(block_sizes))
    labels = np.arange(n_cases) % n_classes if per_class else draw_categories(scenario.priors, uniforms[0])
    columns = {each.name: np.empty(n_cases) for each in variables(scenario)}
    for k in range(n_classes):
        for feature, block in zip(scenario.features, blocks, strict=False):
            for name, x in feature.draw_cases(k, block[:, labels == k]).items():
                columns[name][labels == k] = x
    # Round the values so that they read like measurements, but finely enough to keep the narrowest class's spread.
    for name, x in columns.items():
        class_ranges = [float(np.ptp(x[labels == k])) for k in range(n_classes) if np.sum(labels == k) > 1]
        step = min(class_ranges, default=0) / 300
        columns[name] = np.array([rounded(value, min(step, abs(value) / 10, 1)) for value in x])
    names, cases = _labelled_cases(scenario, labels.tolist(), columns)
    return with_cases(scenario, setup, names, cases, names[0], scenario.classes).changed(
        seed=seed, keep_priors=per_class, simulated=True
    )


def from_data(scenario: Scenario, setup: Learning, data: AlignedData, most: int = MAX_CASES) -> Learning:
    """Return `setup` with up to `most` rows of the data as its cases, which a scenario refers to and does not hold."""
    sample = DataSample(most, setup.seed)
    names, cases = _sampled_cases(scenario, data, sample)
    return with_cases(scenario, setup, names, cases, names[0], scenario.classes).changed(from_data=sample)


def _sampled_cases(scenario: Scenario, data: AlignedData, sample: DataSample) -> tuple[tuple[str, ...], CaseRows]:
    """Return the names of the columns, and some rows of the data as cases.

    The rows are taken in a seeded random order, so that the first few are always a fair sample. Only complete rows
    are taken, because a case cannot have a missing value.
    """
    has_gap = np.logical_or.reduce([np.isnan(x) for x in data.columns.values()])
    complete = np.flatnonzero(~has_gap & data.dataset.is_labelled)
    rows = np.random.default_rng(sample.seed).choice(complete, min(sample.most, len(complete)), replace=False)
    columns = {name: x[rows] for name, x in data.columns.items()}
    return _labelled_cases(scenario, data.dataset.labels[rows].tolist(), columns)


def _labelled_cases(scenario: Scenario, labels: Sequence[int], columns: Columns) -> tuple[tuple[str, ...], CaseRows]:
    """Return the column names, with the classes' first, and the rows of cases that are coded as in the scenario."""
    label = fresh_name("class", columns) if "class" in columns else "class"
    cells = [
        [each.outcomes[int(code)] for code in columns[each.name]] if each.outcomes else columns[each.name].tolist()
        for each in variables(scenario)
    ]
    return (label, *columns), _rows([scenario.classes[k] for k in labels], *cells)


def shuffled(scenario: Scenario, setup: Learning) -> Learning:
    """Return `setup` with its cases in a seeded random order."""
    if (sample := setup.from_data) is not None:
        return setup.changed(from_data=DataSample(sample.most, sample.seed + 1))
    order = np.random.default_rng(setup.seed).permutation(len(setup.cases))
    return with_changes(scenario, setup, cases=tuple(setup.cases[i] for i in order))


def with_cases(
    scenario: Scenario,
    setup: Learning,
    columns: tuple[str, ...],
    cases: CaseRows,
    label: str | None,
    classes: tuple[str, ...] = (),
) -> Learning:
    """Return `setup` with new cases, whose true classes are in the column `label`, if that is not None.

    `classes` fixes the order of the classes. If it is empty, `with_changes` chooses one.
    """
    column = setup.column if setup.column in columns else None
    if setup.is_stated:
        setup = setup.changed(model="normal", truth=None)
    setup = setup.changed(
        from_data=None, simulated=setup.simulated and cases[: len(setup.cases)] == setup.cases[: len(cases)]
    )
    return _with_suitable_width(
        with_changes(
            scenario, setup, columns=columns, cases=cases, label=label, column=column, first=None, classes=classes
        )
    )


def outcome_column(setup: Learning) -> str | None:
    """Return the column whose values are a proportion's outcomes, or would be if that were the model."""
    as_proportion = setup if setup.model == "proportion" else setup.changed(model="proportion", truth=None)
    return setup.column or next(iter(columns_for(as_proportion)), None)


def with_only(setup: Learning, cases: CaseRows) -> Learning:
    """Return `setup` with only these of its cases, and still with every class and outcome that the others had."""
    if len(cases) == len(setup.cases):
        return setup
    classes, outcomes = setup.classes, setup.outcomes
    if setup.label is not None:
        classes = setup.encode_column(setup.label, classes)[0]
    if name := outcome_column(setup):
        outcomes = setup.encode_column(name, outcomes or (classes if name == setup.label else ()))[0]
    return setup.changed(cases=cases, classes=classes, outcomes=outcomes)


def with_model(scenario: Scenario, setup: Learning, model: LearningModel) -> Learning:
    """Return `setup` with another model, and that model's default prior.

    Sample or default cases that do not suit the model are replaced by its own sample. The user's cases always stay.
    """
    is_replaceable = scenario.learning is None or is_a_sample(setup)
    if model == "stated":
        truth, loss = setup.truth or Normal(0.0, 1.0), setup.loss or PRESETS["lopsided"]
        if is_replaceable or setup.simulated:
            return Learning(model, truth=truth, loss=loss)
        return setup.changed(model=model, truth=truth, loss=loss, prior=None, sd=())
    changed = with_changes(scenario, setup.changed(model=model, column=None, prior=None, sd=(), truth=None))
    if (setup.is_stated and not setup.cases) or (_prior_layout(changed) is None and is_replaceable):
        return with_changes(scenario, SAMPLES[model].changed(loss=setup.loss))
    return _with_suitable_width(changed)


def _with_suitable_width(setup: Learning) -> Learning:
    """Return `setup`, with a regression's prior width reset if it is far from the scale of the slopes."""
    if not setup.is_regression or _prior_layout(setup) is None:
        return setup
    lesson = lesson_of(setup)
    if not isinstance(lesson, RegressionLesson) or 0.5 <= setup.width / lesson.typical_slope <= 100:
        return setup
    return setup.changed(width=lesson.typical_slope)


def _prior_layout(setup: Learning) -> object:
    """Return what the rows and columns of the set-up's prior stand for, or None if the set-up gives no lesson.

    A prior carries over from one set-up to another only if these compare equal.
    """
    try:
        lesson = lesson_of(setup)
    except ScenarioError:
        return None
    return lesson.classes, lesson.outcomes if isinstance(lesson, ConjugateLesson) else lesson.is_a_line


def with_changes(scenario: Scenario, setup: Learning, **changes: Any) -> Learning:
    """Return `setup` with some fields changed, and the others brought into line with them.

    Classes and outcomes take the scenario's order if they can, or else keep their earlier order. A column that no
    longer suits the model is dropped, and so are a prior and known sds that were meant for other classes or outcomes.
    """
    new = setup.changed(**{"classes": (), "outcomes": (), **changes})
    keeps_cases = "columns" not in changes
    if new.column not in (None, *columns_for(new)):
        new = new.changed(column=None)
    if new.label is not None and not new.classes:
        seen = new.encode_column(new.label, setup.classes if keeps_cases and new.model == "proportion" else ())[0]
        order = next((each for each in (scenario.classes, setup.classes) if set(seen) <= set(each)), seen)
        new = new.changed(classes=tuple(name for name in order if name in seen or new.model == "logistic"))
    if (new.model == "proportion" or setup.outcomes) and (column := outcome_column(new)):
        values, earlier = set(new.texts(column)), setup.outcomes
        if keeps_cases and column == outcome_column(setup):
            values |= set(earlier)  # one that no case has is still an outcome
        elif len(values) > 1:
            earlier = tuple(name for name in earlier if name in values)
        orders = [*(each.outcomes for each in variables(scenario)), scenario.classes, earlier]
        if new.model != "proportion":  # they are kept only so that a look at another model loses none
            orders = [earlier] if keeps_cases else []
        new = new.changed(outcomes=next((each for each in orders if each and values <= set(each)), ()))
    layout = _prior_layout(new)
    if layout is not None and (layout == _prior_layout(setup) or isinstance(new.prior, str)):
        return new
    with_default_prior = new.changed(prior=None, sd=())
    return new if _prior_layout(with_default_prior) is None else with_default_prior


def prior_parameters(lesson: ConjugateLesson) -> Matrix:
    """Return the prior's parameters, with a row for each class.

    A flat or Jeffreys prior on a normal has none, so those of a prior about as wide as the cases are returned instead.
    """
    if not isinstance(lesson.priors[0], str):
        return tuple(row for row in lesson.priors if not isinstance(row, str))
    if stated := [each.prior for each in lesson.posteriors if isinstance(each, Proportions | PoissonRate)]:
        return tuple(stated)
    spread = round_significant(float(lesson.values.std()) if len(lesson.values) else 0.0, 1) or 1.0
    centre = rounded(float(lesson.values.mean()) if len(lesson.values) else 0.0, spread)
    # With an unknown sd, the priors on the mean and on the sd each weigh as much as two cases.
    row = (centre, 2.0, spread, 2.0) if lesson.setup.model == "normal" else (centre, spread)
    return (row,) * len(lesson.groups)


def with_informative_prior(lesson: ConjugateLesson) -> Learning:
    """Return the lesson's set-up with its prior as numbers. A named prior becomes one worth about two cases more."""
    rows = prior_parameters(lesson)
    is_named = isinstance(lesson.priors[0], str)
    if is_named and lesson.outcomes:
        rows = ((2.0,) * len(lesson.outcomes),) * len(rows)
    elif is_named and lesson.setup.model == "poisson":
        shape = max(round_significant(2 * float(lesson.values.mean()), 1), 1.0) if len(lesson.values) else 2.0
        rows = ((shape, 2.0),) * len(rows)
    return lesson.setup.changed(prior=rows)


def likely_label(columns: tuple[str, ...], cases: CaseRows, model: LearningModel) -> str | None:
    """Guess which of several columns holds the true classes, or return None.

    That is one named "class" or "label", or else the first of text, or else the last with just two distinct values.
    """
    if len(columns) < 2:
        return None
    cells = dict(zip(columns, zip(*cases, strict=True), strict=False))
    by_name = [name for name in cells if name.casefold() in ("class", "label")]
    texts = [name for name, values in cells.items() if isinstance(values[0], str)]
    binary = [name for name, values in cells.items() if len(set(values)) == 2 < len(values) and model != "linear"]
    return next(iter([*by_name, *texts, *reversed(binary)]), None)


def with_compatible_model(scenario: Scenario, setup: Learning) -> Learning:
    """Return `setup` with the model that its cases call for.

    Cases that are all 0 or 1 are outcomes, and small whole numbers are counts, unless a regression suits them. Other
    cases keep their model if they can.
    """
    models: list[LearningModel] = [setup.model, "normal", "proportion"]
    name = setup.column or next((each for each in setup.columns if each != setup.label), "")
    if not (setup.is_regression and _prior_layout(setup)) and len(x := setup.numbers.get(name, np.empty(0))):
        if np.isin(x, (0, 1)).all():
            models.insert(0, "proportion")
        elif (x == np.round(x)).all() and x.min() >= 0 and (x.min() <= _LARGEST_LEAST_COUNT or "count" in name.lower()):
            models.insert(1 if setup.model == "proportion" and setup.outcomes else 0, "poisson")
    with_cases_kept = replace(scenario, learning=setup)
    tried = (setup if model == setup.model else with_model(with_cases_kept, setup, model) for model in models)
    return next((each for each in tried if _prior_layout(each) is not None), setup)


def placeholder_scenario() -> Scenario:
    """Return a placeholder scenario whose class matches no cases, so that adopting an estimate builds a new one."""
    return Scenario(classes=("(unknown)",), priors=(1.0,), features=(), actions=("(none)",), loss=((0.0,),))
