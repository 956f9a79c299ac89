"""The data behind a scenario, and how its scores are taken."""

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.model.likelihoods.scores import Isotonic, Logistic, Method, Scores, Temperature
from bayesdec_gui.text.formats import listed, number, sentence

CALIBRATIONS: dict[Method, str] = {
    "isotonic": "isotonic",
    "logistic": "logistic",
    "temperature": "temperature and bias",
    "none": "as they are",
}


def source_name(data_spec: TableSpec) -> str:
    return data_spec.file_name if data_spec.path else "pasted rows" if data_spec.text else "columns in memory"


def rows_text(analysis: Analysis) -> str:
    """How many rows are used and left out, or why there are none."""
    if analysis.data is None:
        return (
            sentence(f"the rule stands without its data ({analysis.data_problem.reason})")
            if analysis.data_problem is not None
            else "They are not read yet."
        )
    dataset, classes = analysis.data.dataset, analysis.scenario.classes
    counts = [
        f"{count:,} {name if name[:1].isalpha() else f'of “{name}”'}"
        for count, name in zip(dataset.counts, classes, strict=True)
    ]
    used = f"{len(dataset):,} rows" + (f": {listed(counts)}." if len(counts) <= 4 else f" in {len(counts)} classes.")
    left = listed([f"{count:,} with {what}" for what, count in dataset.left_out.items()])
    absent = (
        "" if analysis.data_cover_priors else " A class with a prior above 0 has no cases, so they give no figures."
    )
    return f"{used} Left out: {left}.{absent}" if left else used + absent


def backwards_warning(analysis: Analysis) -> str:
    line = analysis.rule.line
    if not isinstance(line, ScoreRule) or line.ranking is None or not line.ranking.runs_backwards:
        return ""
    taken, found = ("lower", "higher") if line.feature.lower else ("higher", "lower")
    return (
        f"Warning: the AUC is {number(line.ranking.auc.value)}, below 0.5. A {taken} score is taken to mean "
        f"“{analysis.scenario.classes[line.feature.positive]}”, but in these data a {found} one does. "
        "Check the positive class and the direction."
    )


def calibration_text(feature: Scores) -> str:
    match feature.calibration:
        case Isotonic(cuts):
            return f"calibrated in {len(cuts) + 1:,} isotonic step{'s' * bool(cuts)}"
        case Logistic():
            return "calibrated by a logistic curve"
        case Temperature():
            return "calibrated by a temperature and biases"
    return "taken as they are"
