"""Describes what a scenario rests on: its data, how its scores are calibrated, and its input tables."""

from collections.abc import Sequence

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import performance_on, positive_class
from bayesdec_gui.analysis.fixing import own_data
from bayesdec_gui.analysis.inputs import input_sheets
from bayesdec_gui.display.codings import ratings_text
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import as_sentence, cell_text, count_text, number, percent
from bayesdec_gui.editing.sheets.covariates import CovariatesSheet
from bayesdec_gui.editing.sheets.decision import LossSheet, RejectSheet
from bayesdec_gui.editing.sheets.likelihood import likelihood_sheet
from bayesdec_gui.editing.sheets.sheet import Content, Sheet
from bayesdec_gui.editing.sheets.spreads import simplest_spread
from bayesdec_gui.model.calibrations.methods import METHODS
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.likelihoods.covariates import ScoreAndCovariates
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.model.rule_options import ConfidenceRule
from bayesdec_gui.model.scenario import Scenario, only_scores
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.inputs.mix import far_from_mix
from bayesdec_gui.util.words import join_words

CALIBRATIONS = {method: kind.label for method, kind in METHODS.items()}
"""The label that the user sees for each calibration method."""

OTHER_ROWS = "These are not the rows that the rule was made from. They have not changed it."


def source_name(data_spec: TableSpec) -> str:
    """Return the name of the data file, or say where else the rows come from."""
    if data_spec.path:
        return data_spec.file_name
    return "pasted rows" if data_spec.text else "columns in memory"


def is_on_other_rows(analysis: Analysis) -> bool:
    """Return whether the scenario's rows are others than those that its rule was made from."""
    return analysis.data is not None and own_data(analysis) is None


def rows_text(analysis: Analysis) -> str:
    """Say how many rows of data are used and how many are left out, or why there are none."""
    if analysis.data is None:
        if analysis.data_problem is None:
            is_gone = analysis.rows is None and analysis.scenario.data is not None
            return "The rule stands without its rows." if is_gone else "They are not read yet."
        return as_sentence(f"the rule stands without its data ({analysis.data_problem.reason})")
    dataset, classes = analysis.data.dataset, analysis.scenario.classes
    # A class name such as 0 is quoted, so that it does not run into its count.
    counts = [
        f"{count_text(count)} {name}" if name[:1].isalpha() else f"{count_text(count)} of “{name}”"
        for count, name in zip(dataset.counts, classes, strict=True)
    ]
    text = f"{dataset.row_count:,} rows"
    if dataset.case_count is not None:
        text += f" of {dataset.case_count:,} cases by “{analysis.data.data_spec.case}”"
    if dataset.labelled.weights is not None:
        text += f", which stand for {count_text(dataset.counts.sum())} cases by “{analysis.data.data_spec.weight}”"
    text += f": {join_words(counts)}." if len(counts) <= 4 else f" in {len(counts)} classes."
    if dataset.unlabelled_rows:
        text += f" That includes {dataset.unlabelled_rows:,} with no label, by their posteriors."
    if left_out := join_words([f"{count:,} with {what}" for what, count in dataset.left_out.items()]):
        text += f" Left out: {left_out}."
    if analysis.cases.rows is None:
        text += " A class with a prior above 0 has no cases, so they give no figures."
    return text


def backwards_warning(analysis: Analysis) -> str:
    """Return a warning if the scores rank the classes the wrong way round (AUC below 0.5), and otherwise ""."""
    line = analysis.line
    if not isinstance(line, ScoreRule) or line.ranking is None or not line.ranking.runs_backwards:
        return ""
    assumed, actual = ("lower", "higher") if line.feature.lower else ("higher", "lower")
    return (
        f"Warning: the AUC is {number(line.ranking.auc.value)}, below 0.5. A {assumed} score is taken to mean "
        f"“{analysis.scenario.classes[line.feature.positive]}”, but in these data a {actual} one does. "
        "Check the positive class and the direction."
    )


def calibration_text(feature: Scores) -> str:
    """Return a phrase that completes "The scores are …" with how they are calibrated."""
    return feature.calibration.description


def data_blocks(analysis: Analysis) -> list[Block]:
    """Describe the scenario's data, if any: their source, their rows, the calibration and the positive class."""
    scenario, data_spec = analysis.scenario, analysis.scenario.data
    if data_spec is None:
        return []
    blocks: list[Block] = [Heading(f"Data: {source_name(data_spec)}"), Paragraph(rows_text(analysis))]
    if is_on_other_rows(analysis):
        blocks.append(Paragraph(OTHER_ROWS))
    if ratings := ratings_text(data_spec.codings):
        blocks.append(Paragraph(ratings))
    if scores := only_scores(scenario):
        scale = "" if scores.scale == "any" else f", on a {scores.scale} scale,"
        blocks.append(Paragraph(f"The scores{scale} are {calibration_text(scores)}."))
    for feature in (each for each in scenario.features if isinstance(each, ScoreAndCovariates)):
        score, *others = (f"“{name}”" for name in feature.names)
        together = f" together with {join_words(others)}" if others else ""
        blocks.append(Paragraph(f"The score {score} is calibrated{together}."))
    if (positive := positive_class(analysis)) is not None:
        blocks.append(Paragraph(f"The positive class is “{scenario.classes[positive]}”."))
    return blocks


def used_columns_blocks(analysis: Analysis) -> list[Block]:
    """List the columns that a model of measurements was fitted to, as numbers and as categories.

    A score with covariates has the table of their effects instead.
    """
    if (data_spec := analysis.scenario.data) is None or data_spec.fit is None:
        return []
    if isinstance(feature := analysis.scenario.features[0], ScoreAndCovariates):
        return [sheet_grid(CovariatesSheet(analysis.scenario, feature))]
    numbers = [name for name in data_spec.columns if name not in data_spec.categories]
    kinds = {"numbers": numbers, "categories": data_spec.categories}
    lists = [
        f"Columns used as {kind}: {', '.join(f'“{name}”' for name in names)}." for kind, names in kinds.items() if names
    ]
    return [Paragraph(" ".join(lists))]


def warning_blocks(analysis: Analysis) -> list[Block]:
    """Return any warning that the scores run backwards, or that the data have left the priors behind."""
    return [Paragraph(text) for text in (backwards_warning(analysis), _new_mix_warning(analysis)) if text]


def _new_mix_warning(analysis: Analysis) -> str:
    """Say what the rule costs on rows that have replaced its own, if their mix is far from the priors."""
    scenario, rows = analysis.scenario, analysis.cases.rows
    if rows is None or own_data(analysis) is not None or not (far := far_from_mix(analysis)):
        return ""
    k, mix, words = far[0], rows.data.dataset.class_shares, terms(scenario)
    performance = analysis.peek(performance_on(analysis, rows))
    risk = "…" if performance is None else number(words.shown(float(mix @ performance.class_risks)))
    return (
        f"The data have changed, and “{scenario.classes[k]}” is now {percent(mix[k])} of them. At that mix the mean "
        f"{words.payoff} is {risk} a case. The other figures assume the prior, {percent(scenario.priors[k])}."
    )


def sheet_cells(sheet: Sheet) -> list[list[Content]]:
    """Return a table's cells row by row, with the column names on top and the row names at the left."""
    rows = [[header.text.strip(), *row] for header, row in zip(sheet.rows, sheet.contents, strict=True)]
    return [["", *(header.text for header in sheet.columns)], *rows]


def titled_sheets(scenario: Scenario) -> list[tuple[str, Sheet]]:
    """Return each of the scenario's input tables, with its title."""
    reject = "Reject when not confident" if isinstance(scenario.reject, ConfidenceRule) else "Reject at a cost"
    titles = {"priors": "Priors", "loss": f"{terms(scenario).payoff.capitalize()} of each action", "reject": reject}
    titles |= {"names": "Names in the formulas", "limits": "Limits"}
    return [
        (titles[table], make()) if table in titles else _titled_likelihood(scenario, position)
        for (table, position), make in input_sheets(scenario)
    ]


def _titled_likelihood(scenario: Scenario, position: int) -> tuple[str, Sheet]:
    feature = scenario.features[position]
    return f"Likelihood of {feature.label}", likelihood_sheet(scenario, position, simplest_spread(feature))


def input_blocks(scenario: Scenario) -> list[Block]:
    """Return a heading and a table for each of the scenario's input tables."""
    blocks: list[Block] = []
    for title, sheet in titled_sheets(scenario):
        blocks += [Heading(title), sheet_grid(sheet), *map(Paragraph, sheet.notes())]
    return blocks


def sheet_grid(sheet: Sheet) -> Grid:
    """Return an input table as a block."""
    rows: list[Sequence[str | ColouredName]] = []
    for r, (header, row) in enumerate(zip(sheet.rows, sheet.contents, strict=True)):
        name = header.text.strip() if header.colour_id is None else ColouredName(header.text, header.colour_id)
        cells = [f"{sheet.prefix(r, c)} {cell_text(sheet, r, c)}".strip() for c in range(len(row))]
        rows.append((name, *cells))
    corner = "True class" if isinstance(sheet, LossSheet) else ""
    return Grid(rows, () if isinstance(sheet, RejectSheet) else [corner, *(each.text for each in sheet.columns)])
