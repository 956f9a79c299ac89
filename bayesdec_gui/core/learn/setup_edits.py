"""Making and changing a learning set-up: cases drawn from the scenario, sample cases, and priors to start from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayesdec_gui.core.edits.structure import fresh_name
from bayesdec_gui.core.fitting.conjugate import Proportions, Rate
from bayesdec_gui.core.learn.lessons import ConjugateLesson, RegressionLesson, columns_for, lesson_of
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.model.learning_setup import MOST_CASES, Cell, Learning, Topic
from bayesdec_gui.core.model.likelihoods.features import Columns, pick
from bayesdec_gui.core.model.scenario import Scenario, model_of, variables
from bayesdec_gui.core.util.arrays import SEED
from bayesdec_gui.core.util.checks import Matrix, ScenarioError
from bayesdec_gui.core.util.numerals import rounded, tidy

CaseRows = tuple[tuple[Cell, ...], ...]
_FIRST_DRAW = 20


def _rows(*columns: Sequence[Cell]) -> CaseRows:
    return tuple(zip(*columns, strict=True))


_PATIENTS = Learning(
    "normal",
    ("class", "marker"),
    _rows(["cancer", "healthy"] * 5, [7.1, 4.6, 6.4, 5.2, 7.9, 3.5, 6.9, 4.9, 5.7, 4.3]),
    "class",
)
SAMPLES: dict[Topic, Learning] = {
    "proportion": Learning("proportion", ("toss",), _rows("111010011")),
    "normal": _PATIENTS,
    "normal-known-sd": _PATIENTS.changed(model="normal-known-sd"),
    "poisson": Learning(
        "poisson",
        ("class", "faults"),
        _rows(["worn", "sound"] * 4, [5.0, 1.0, 3.0, 0.0, 6.0, 2.0, 4.0, 1.0]),
        "class",
    ),
    "linear": Learning("linear", ("x", "y"), _rows([-0.6, 0.5, -0.1, 0.2, 0.7], [0.1, 1.5, 1.9, 0.4, 2.6]), sd=(1.0,)),
    "logistic": _PATIENTS.changed(model="logistic"),
}


def setup_of(scenario: Scenario, data: AlignedData | None) -> Learning:
    """Until the user changes something, there are a few cases drawn from the scenario, or else a coin."""
    if scenario.learning is not None:
        return scenario.learning
    try:
        first = next(iter(variables(scenario)), None)
        model: Topic = "proportion" if first is None or first.outcomes else "poisson" if first.counts else "normal"
        start = SAMPLES[model].changed(keep_priors=True)
        if data is not None and not model_of(scenario).is_generative:
            return from_data(scenario, start, data, 2 * _FIRST_DRAW)
        return drawn(scenario, start, max(_FIRST_DRAW // len(scenario.classes), 5), SEED, per_class=True)
    except ScenarioError:
        return SAMPLES["proportion"]


def is_a_sample(setup: Learning) -> bool:
    return any(setup.cases == each.cases for each in SAMPLES.values())


def drawn(scenario: Scenario, setup: Learning, size: int, seed: int, per_class: bool) -> Learning:
    """With cases of each class in turn, or in the priors' proportions. A longer draw starts with the shorter one."""
    if not all(feature.exhaustive for feature in scenario.features):
        raise ScenarioError("these features do not say how often each case occurs, so none can be drawn")
    count, widths = len(scenario.classes), [len(feature.variables) + 1 for feature in scenario.features]
    size *= count if per_class else 1
    if size > MOST_CASES:
        raise ScenarioError(f"learning takes at most {MOST_CASES:,} cases")
    uniforms = np.random.default_rng(seed).uniform(1e-12, 1, (size, 1 + sum(widths))).T
    labels = np.arange(size) % count if per_class else pick(scenario.priors, uniforms[0])
    columns = {each.name: np.empty(size) for each in variables(scenario)}
    for k in range(count):
        for feature, own in zip(scenario.features, np.split(uniforms[1:], np.cumsum(widths)), strict=False):
            for name, x in feature.drawn(k, own[:, labels == k]).items():
                columns[name][labels == k] = x
    for name, x in columns.items():
        step = min((float(np.ptp(x[labels == k])) for k in range(count) if np.sum(labels == k) > 1), default=0) / 300
        columns[name] = np.array([rounded(value, min(step, abs(value) / 10, 1)) for value in x])
    fresh = _labelled(scenario, setup, labels.tolist(), columns)
    return fresh.changed(seed=seed, keep_priors=per_class)


def from_data(scenario: Scenario, setup: Learning, data: AlignedData, most: int = MOST_CASES) -> Learning:
    """In a seeded order, so that the first few are a fair sample, as are all if there are too many."""
    rows = np.random.default_rng(setup.seed).choice(len(data.dataset), min(most, len(data.dataset)), replace=False)
    columns = {name: x[rows] for name, x in data.columns.items()}
    return _labelled(scenario, setup, data.dataset.labels[rows].tolist(), columns)


def _labelled(scenario: Scenario, setup: Learning, labels: Sequence[int], columns: Columns) -> Learning:
    label = fresh_name("class", columns) if "class" in columns else "class"
    cells = [
        [each.outcomes[int(code)] for code in columns[each.name]] if each.outcomes else columns[each.name].tolist()
        for each in variables(scenario)
    ]
    cases = _rows([scenario.classes[k] for k in labels], *cells)
    return with_cases(scenario, setup, (label, *columns), cases, label, scenario.classes)


def shuffled(scenario: Scenario, setup: Learning) -> Learning:
    order = np.random.default_rng(setup.seed).permutation(len(setup.cases))
    return amended(scenario, setup, cases=tuple(setup.cases[i] for i in order))


def with_cases(
    scenario: Scenario,
    setup: Learning,
    columns: tuple[str, ...],
    cases: CaseRows,
    label: str | None,
    classes: tuple[str, ...] = (),
) -> Learning:
    column = setup.column if setup.column in columns else None
    return _with_a_fitting_width(
        amended(scenario, setup, columns=columns, cases=cases, label=label, column=column, first=None, classes=classes)
    )


def with_model(scenario: Scenario, setup: Learning, model: Topic) -> Learning:
    """Sample cases that do not suit the model give way to its own. The user's cases always stay."""
    plain = setup.changed(model=model, column=None, prior=None, sd=())
    changed = amended(scenario, plain)
    if _shape(changed) is None and (scenario.learning is None or is_a_sample(setup)):
        return amended(scenario, SAMPLES[model])
    return _with_a_fitting_width(changed)


def _with_a_fitting_width(setup: Learning) -> Learning:
    if not setup.is_regression or _shape(setup) is None or not isinstance(lesson := lesson_of(setup), RegressionLesson):
        return setup
    return setup if 0.5 <= setup.width / lesson.slope_size <= 100 else setup.changed(width=lesson.slope_size)


def _shape(setup: Learning) -> object:
    """What the rows and columns of its prior stand for, or None if nothing can be learnt."""
    try:
        lesson = lesson_of(setup)
    except ScenarioError:
        return None
    return lesson.classes, lesson.outcomes if isinstance(lesson, ConjugateLesson) else lesson.is_a_line


def amended(scenario: Scenario, setup: Learning, **changes: Any) -> Learning:
    """With its classes and outcomes in a settled order, and without a prior that was meant for others."""
    new = setup.changed(**{"classes": (), "outcomes": (), **changes})
    if new.column not in (None, *columns_for(new)):
        new = new.changed(column=None)
    if new.label is not None and not new.classes:
        seen = new.coded(new.label, ())[0]
        order = next((each for each in (scenario.classes, setup.classes) if set(seen) <= set(each)), seen)
        new = new.changed(classes=tuple(name for name in order if name in seen or new.model == "logistic"))
    if new.model == "proportion" and (name := new.column or next(iter(columns_for(new)), None)):
        known = [*(each.outcomes for each in variables(scenario)), scenario.classes, setup.outcomes]
        new = new.changed(outcomes=next((each for each in known if each and {*new.texts(name)} <= {*each}), ()))
    if _shape(new) is not None and (_shape(new) == _shape(setup) or isinstance(new.prior, str)):
        return new
    plain = new.changed(prior=None, sd=())
    return new if _shape(plain) is None else plain


def informative(lesson: ConjugateLesson) -> Matrix:
    """The prior's numbers; or for a vague normal prior, some that are about as wide as the cases."""
    if not isinstance(lesson.priors[0], str):
        return tuple(row for row in lesson.priors if not isinstance(row, str))
    if stated := [each.prior for each in lesson.posteriors if isinstance(each, Proportions | Rate)]:
        return tuple(stated)
    spread = tidy(float(lesson.values.std()) if len(lesson.values) else 0.0, 1) or 1.0
    centre = rounded(float(lesson.values.mean()) if len(lesson.values) else 0.0, spread)
    row = (centre, 2.0, spread, 2.0) if lesson.setup.model == "normal" else (centre, spread)
    return (row,) * len(lesson.groups)


def with_informative_prior(lesson: ConjugateLesson) -> Learning:
    """One that is worth about two cases more than a vague one."""
    rows = informative(lesson)
    if isinstance(lesson.priors[0], str) and lesson.outcomes:
        rows = ((2.0,) * len(lesson.outcomes),) * len(rows)
    elif isinstance(lesson.priors[0], str) and lesson.setup.model == "poisson":
        rows = ((max(tidy(2 * float(lesson.values.mean()), 1), 1.0) if len(lesson.values) else 2.0, 2.0),) * len(rows)
    return lesson.setup.changed(prior=rows)


def likely_label(columns: tuple[str, ...], cases: CaseRows, model: Topic) -> str | None:
    """A column that is called so, or else the first of text, or else one of two numbers."""
    cells = dict(zip(columns, zip(*cases, strict=True), strict=False)) if columns[1:] else {}
    called = [name for name in cells if name.casefold() in ("class", "label")]
    texts = [name for name, values in cells.items() if isinstance(values[0], str)]
    pairs = [name for name, values in cells.items() if len(set(values)) == 2 < len(values) and model != "linear"]
    return next(iter([*called, *texts, *reversed(pairs)]), None)


def with_compatible_model(scenario: Scenario, setup: Learning) -> Learning:
    """With another model, if its own cannot take the cases."""
    models: tuple[Topic, ...] = ("normal", "proportion")
    tried = (setup, *(with_model(replace(scenario, learning=setup), setup, model) for model in models))
    return next((each for each in tried if _shape(each) is not None), setup)


def undecided() -> Scenario:
    """A scenario that no cases are about, so that whatever is learnt starts afresh."""
    return Scenario(classes=("(unknown)",), priors=(1.0,), features=(), actions=("(none)",), loss=((0.0,),))
