"""Defines the commands' arguments and their help."""

import argparse
import csv
import re
from typing import Any, NoReturn, get_args

from bayesdec_gui.catalogue.plots import FIGURE, PLOTS
from bayesdec_gui.cli.decision_flags import add_decision_flags
from bayesdec_gui.data.labelled_rows import DateOrder, Period
from bayesdec_gui.display.charts.scales import ScaleChoice
from bayesdec_gui.display.charts.style import USUAL_TEXT_SIZE
from bayesdec_gui.files.formats import DIALECTS
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.gui.app.version import version
from bayesdec_gui.model.calibrations.methods import METHODS
from bayesdec_gui.model.calibrations.score_scale import Scale
from bayesdec_gui.model.data_spec import Divisor, FitOptions, ModelName, WeightKind
from bayesdec_gui.model.formulas import typed_number
from bayesdec_gui.model.learning_setup import ESTIMATORS, NamedPrior
from bayesdec_gui.model.likelihoods.families import FITTED_FAMILIES
from bayesdec_gui.util.checks import ScenarioError


class _Parser(argparse.ArgumentParser):
    """Reports a usage error in one line, where argparse would print the whole usage text."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # argparse takes a lone number for a value, but a list such as -9999,-8888 or -,+,++ for an unknown flag.
        self._negative_number_matcher = re.compile(r"-\.?\d|-,")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _VersionAction(argparse.Action):
    """Prints the version. Unlike argparse's own action, it looks the version up only when asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        print(f"BayesDec {version()}")
        parser.exit()


DESCRIPTIONS = {
    "evaluate": "print the decision, the rule and its performance",
    "export": "write plots as PNG, TIFF, SVG or PDF, numbers as CSV, JSON or XLSX, or a table for a paper",
    "report": "write a report to hand on, as PDF or HTML",
    "rule": "write the rule as a Python function, an SQL expression or JSON",
    "fit": "fit class models to labelled measurements",
    "scores": "turn a classifier's scores into a decision rule",
    "published": "take a published test to post-test probabilities, and say when to test",
    "decide": "add posteriors, risks and an action to each row of a file",
    "backtest": "apply the unchanged rule to new cases, labelled or not; exits 1 if a limit is broken",
    "compare": "apply several rules to the same cases, and test their differences",
    "refit": "make the same rule again on new rows, and say what changed",
    "adapt": "estimate the priors from unlabelled cases",
    "exercises": "write variants with round numbers for students, and their key",
    "handout": "write one offline web page with the plots, the answer and sliders",
}


_IF_UNOBSERVED = "the action for a case with nothing observed; by default the priors decide it"
_CASE = "the patient or customer of each row, or none; default: an identifier that repeats"
_AT_PRIORS = "weight the classes to the scenario's priors; by default the cases count at their own mix"
_TABLE = "a table: text, Excel, Parquet, ARFF, SPSS, Stata or SAS"


def command_parsers(lists_plots: bool = True) -> dict[str, argparse.ArgumentParser]:
    """Return the argument parser of every command, by name. Listing the plots in the help means loading them all."""
    plots = [FIGURE, *PLOTS] if lists_plots else []

    def command(name: str, takes_observation: bool = True) -> argparse.ArgumentParser:
        parser = _Parser(prog=f"bayesdec {name}", description=DESCRIPTIONS[name], allow_abbrev=False)
        parser.add_argument("file", metavar="FILE", help="a .bayesdec scenario")
        if takes_observation:
            help_text = (
                "an observed or per-case value; may be repeated, and takes the place of the file's whole observation"
            )
            parser.add_argument("--at", action="append", metavar="NAME=VALUE", help=help_text)
        return parser

    evaluate = command("evaluate")
    evaluate.add_argument("--json", action="store_true", help="print JSON at full precision")
    evaluate.add_argument(
        "--what-if",
        action="store_true",
        help="add what would change the decision, minimax, the best plan of tests and the next study's size",
    )
    evaluate.add_argument(
        "--interval-width",
        type=_parse_number,
        metavar="WIDTH",
        help="of the next study's 95%% intervals; default: 20%%",
    )

    export = command("export")
    export.add_argument("-o", "--output", required=True, metavar="OUT", help="its ending chooses the format")
    export.add_argument(
        "--plot",
        action="append",
        metavar="NAME",
        help=f"one of {', '.join(plots)}; repeat it to stack several. "
        "CSV and JSON hold the plot's curves, or without --plot the results",
    )
    help_text = "accuracy, cut-offs, groups, validation, comparison, coefficients or post-test, as DOCX, XLSX or CSV"
    export.add_argument("--table", metavar="NAME", help=help_text)
    export.add_argument("--x", metavar="NAME", help="the feature to plot across, or the input to sweep")
    export.add_argument("--y", metavar="NAME", help="the feature or the input to plot upwards")
    export.add_argument("--of", metavar="NAME", help="the class, action or parameter that the plot is about")
    export.add_argument(
        "--marginalise", action="store_true", help="marginalise the other features, rather than hold those observed"
    )
    export.add_argument("--size", metavar="WIDTHxHEIGHT", help="in millimetres, such as 160x120; or slide")
    export.add_argument("--dpi", type=int, default=Paper.dpi, help="of a PNG or a TIFF (default: %(default)s)")
    _add_style_flags(export)
    report = command("report")
    report.add_argument("-o", "--output", required=True, metavar="OUT.{pdf,html}")
    help_text = "what follows the summary, such as rule,limits or default,minimax or all; a wrong name lists the others"
    report.add_argument("--sections", action="append", type=_parse_list, metavar="A,B", help=help_text)
    for parser in (export, report):
        checks = parser.add_argument_group("holding the rule against other cases and rules, as in Evaluate")
        checks.add_argument("--on", metavar="DATA", help="labelled cases to backtest and compare on; default: its own")
        _add_label_flags(checks)
        _add_grouping_flags(checks)
        help_text = "another column of its data, or another .bayesdec file; may be repeated"
        checks.add_argument("--vs", action="append", metavar="COLUMN|FILE", help=help_text)
        checks.add_argument(
            "--at-priors", action="store_true", help="weight the cases of --on to the priors, like its own"
        )
        _add_reading_flags(parser)
    rule = command("rule", takes_observation=False)
    rule.add_argument("-o", "--output", required=True, metavar="OUT.{py,sql,json}")
    rule.add_argument("--plan", action="store_true", help="write the best plan of tests instead, as Python or JSON")
    rule.add_argument("--dialect", choices=list(DIALECTS), metavar="NAME", help=f"of the SQL: {', '.join(DIALECTS)}")
    rule.add_argument("--if-unobserved", metavar="ACTION", help=_IF_UNOBSERVED)
    exercises = command("exercises", takes_observation=False)
    exercises.add_argument("--count", type=int, default=10, metavar="N", help="how many (default: %(default)s)")
    exercises.add_argument("--seed", type=int, default=1, metavar="N", help="the same seed gives the same sheet")
    help_text = "any of posterior, risk, threshold, reject, error and estimates; default: those that suit the scenario"
    exercises.add_argument("--questions", action="append", type=_parse_list, metavar="A,B", help=help_text)
    help_text = "xml is for Moodle; with pdf, html and tex, the key goes in OUT-key"
    exercises.add_argument("-o", "--output", required=True, metavar="OUT.{pdf,html,tex,xml,json}", help=help_text)
    handout = command("handout")
    help_text = "an input such as “prior of cancer” or “observed marker”; up to four. Default: a prior and a loss"
    handout.add_argument("--vary", action="append", metavar="INPUT", help=help_text)
    handout.add_argument("-o", "--output", required=True, metavar="OUT.html")
    return {
        "exercises": exercises,
        "handout": handout,
        "evaluate": evaluate,
        "export": export,
        "report": report,
        "rule": rule,
        "published": _published_command(),
        **_data_commands(),
        **_check_commands(),
    }


def _published_command() -> argparse.ArgumentParser:
    from bayesdec_gui.editing.published import ENTRIES

    epilog = (
        "State the test by its sensitivity and specificity, its likelihood ratios, or the four counts. "
        "Give --pretest, and either --threshold or the two costs."
    )
    parser = _Parser(
        prog="bayesdec published", description=DESCRIPTIONS["published"], epilog=epilog, allow_abbrev=False
    )
    for key, meaning in ENTRIES.items():
        parser.add_argument(f"--{key.replace('_', '-')}", metavar="X", help=meaning)
    parser.add_argument("-o", "--output", metavar="FILE", help="save the scenario too")
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")
    return parser


def _add_style_flags(parser: argparse.ArgumentParser) -> None:
    style = parser.add_argument_group("fitting a picture to a slide or a journal")
    style.add_argument(
        "--text-size", type=_parse_number, default=USUAL_TEXT_SIZE, metavar="POINTS", help="18 suits a slide"
    )
    style.add_argument("--title", metavar="TEXT", help="an empty one removes the titles and captions")
    for axis in "xy":
        style.add_argument(f"--{axis}-label", metavar="TEXT")
        style.add_argument(f"--{axis}-range", default="", metavar="LOW:HIGH", help=f"such as --{axis}-range=-2:5")
    help_text = "default: logarithmic only where values crowd at an end"
    style.add_argument("--axes", choices=get_args(ScaleChoice), default="auto", help=help_text)
    style.add_argument("--no-legend", action="store_true")
    style.add_argument("--greyscale", action="store_true", help="tell curves apart by their dashes")
    style.add_argument("--no-bands", action="store_true", help="leave out the shaded 95%% bands")
    style.add_argument("--auc-in-legend", action="store_true", help="put each ROC curve's AUC after its name")
    help_text = "give a curve another name, or with none leave it out; may be repeated"
    style.add_argument("--rename", action="append", default=[], metavar="CURVE=NAME", help=help_text)


def _data_commands() -> dict[str, argparse.ArgumentParser]:
    """Return the argument parsers of the commands that read a data table, by name."""

    def command(name: str, output: str) -> argparse.ArgumentParser:
        parser = _Parser(prog=f"bayesdec {name}", description=DESCRIPTIONS[name], allow_abbrev=False)
        if name == "decide":
            parser.add_argument("file", metavar="FILE", help="a .bayesdec scenario")
        else:
            parser.add_argument("--label", required=True, metavar="COLUMN", help="the true class, by name or number")
            parser.add_argument("--positive", metavar="LABEL", help="which of two classes is the positive one")
            parser.add_argument("--weight", metavar="COLUMN", help="how many cases each row stands for")
            parser.add_argument("--weights-are", choices=get_args(WeightKind), help="default: as the weights suggest")
            parser.add_argument("--case", metavar="COLUMN", help=_CASE)
            parser.add_argument("--complete-rows", action="store_true", help="leave out rows with a gap or no label")
            help_text = "ratings from the lowest, to be read as 1, 2, 3…; may be repeated"
            parser.add_argument("--order", action="append", type=_parse_list, metavar="A,B,C", help=help_text)
            add_decision_flags(parser)
        parser.add_argument("data", metavar="DATA", help=_TABLE)
        parser.add_argument("-o", "--output", required=True, metavar=output)
        _add_reading_flags(parser)
        return parser

    fit = command("fit", "FILE")
    fit.add_argument("--features", type=_parse_list, metavar="A,B", help="default: every other column but identifiers")
    fit.add_argument(
        "--categories", type=_parse_list, default=[], metavar="A,B", help="columns of numbers that are only codes"
    )
    fit.add_argument(
        "--log", type=_parse_list, default=[], metavar="A,B", help="columns that enter a logistic model as logarithms"
    )
    fit.add_argument(
        "--model",
        choices=get_args(ModelName),
        help="default: auto, the regularised model that predicts best in cross-validation",
    )
    fit.add_argument(
        "--family", default="normal", choices=list(FITTED_FAMILIES), metavar="NAME", help=", ".join(FITTED_FAMILIES)
    )
    fit.add_argument("--components", type=int, default=2, metavar="N", help="of a mixture (default: %(default)s)")
    fit.add_argument("--divisor", default="n", choices=get_args(Divisor), help="of variances (default: %(default)s)")
    fit.add_argument("--shrinkage", type=_parse_number, default=0.0, metavar="S", help="from 0, the default, to 1")
    fit.add_argument("--estimate", default="ml", choices=ESTIMATORS, help="default: %(default)s")
    fit.add_argument(
        "--prior", type=_parse_prior, metavar="NAME", help=f"{', '.join(get_args(NamedPrior))}, or numbers as A,B"
    )
    fit.add_argument(
        "--width", type=_parse_number, default=FitOptions().width, metavar="SD", help="of a logistic model's prior"
    )
    fit.add_argument("--seed", type=int, default=FitOptions().seed, metavar="N", help="of the sampler")
    fit.add_argument("--steps", type=int, default=FitOptions().steps, metavar="N", help="of the sampler")

    scores = command("scores", "FILE")
    scores.add_argument(
        "--score",
        action="append",
        type=_parse_list,
        metavar="COLUMN",
        help="one for two classes; default: those named after the classes",
    )
    scores.add_argument("--scale", choices=get_args(Scale), help="default: as the scores suggest")
    scores.add_argument(
        "--calibration", choices=tuple(METHODS), help="default: smooth for two classes, else temperature if it helps"
    )
    scores.add_argument("--lower", action="store_true", help="a lower score speaks for the positive class")
    scores.add_argument(
        "--covariates", type=_parse_list, default=[], metavar="A,B", help="other columns to calibrate the score with"
    )
    scores.add_argument(
        "--cuts", metavar="A,B", help="your own cuts, which are then the rule; --actions run from the negative end"
    )
    scores.add_argument(
        "--categories", type=_parse_list, default=[], metavar="A,B", help="covariates whose numbers are only codes"
    )

    decide = command("decide", "OUT.csv")
    decide.add_argument("--if-unobserved", metavar="ACTION", help=_IF_UNOBSERVED)
    decide.add_argument(
        "--column-names", type=_parse_list, metavar="A,B", help="a name for each column, if DATA has none or other ones"
    )
    return {"fit": fit, "scores": scores, "decide": decide}


def _add_reading_flags(parser: argparse.ArgumentParser) -> None:
    reading = parser.add_argument_group("reading DATA, where the guess is wrong")
    reading.add_argument("--sheet", metavar="NAME", help="of a workbook")
    reading.add_argument("--encoding", metavar="NAME", help="such as cp1250")
    reading.add_argument(
        "--separator",
        type=lambda text: {"tab": "\t", "space": " "}.get(text, text),
        metavar="MARK",
        help=", ; | tab or space",
    )
    reading.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, . or ,")
    reading.add_argument("--header", type=int, metavar="ROW", help="the row of column names, or 0 for none")
    reading.add_argument("--missing", type=_parse_list, metavar="A,B", help="the texts that mean a missing value")
    reading.add_argument("--dates", choices=get_args(DateOrder), help="the order in a date such as 26/03/05")


def _add_label_flags(flags: argparse._ActionsContainer) -> None:
    flags.add_argument("--label", metavar="COLUMN", help="the true class, or none; default: as in the scenario's data")
    help_text = "the class that each label means, if DATA spells or codes them otherwise, such as 0=well,1=ill"
    flags.add_argument("--labels", metavar="THEIRS=OURS,...", help=help_text)


def _add_grouping_flags(flags: argparse._ActionsContainer) -> None:
    flags.add_argument("--by", metavar="COLUMN", help="give figures for each of its groups too")
    flags.add_argument("--period", choices=get_args(Period), help="if --by holds dates; default: to suit their span")


def _check_commands() -> dict[str, argparse.ArgumentParser]:
    """Return the argument parsers of the commands that hold a rule against new cases or other rules, by name."""
    parsers: dict[str, argparse.ArgumentParser] = {
        name: _Parser(prog=f"bayesdec {name}", description=DESCRIPTIONS[name], allow_abbrev=False)
        for name in ("backtest", "compare", "refit", "adapt")
    }
    backtest, compare, refit, adapt = parsers.values()
    for parser in (backtest, refit, adapt):
        parser.add_argument("file", metavar="FILE", help="a .bayesdec scenario")
        parser.add_argument("data", metavar="DATA", help=_TABLE)
    compare.add_argument("files", nargs="+", metavar="FILE", help="two scenarios or more; the first gives the losses")
    compare.add_argument("--data", metavar="DATA", help="the labelled cases; default: the first scenario's own")
    for parser in (backtest, compare):
        _add_label_flags(parser)
        parser.add_argument("--at-priors", action="store_true", help=_AT_PRIORS)
    _add_grouping_flags(backtest)
    _add_label_flags(refit)
    help_text = "“counted”, or such as fraud=2%%; default: counted ones follow DATA, and typed ones stay"
    refit.add_argument("--priors", metavar="counted|CLASS=P,...", help=help_text)
    refit.add_argument("-o", "--output", required=True, metavar="FILE", help="a new file, so that the old rule is kept")
    adapt.add_argument("-o", "--output", required=True, metavar="FILE")
    for parser in parsers.values():
        parser.add_argument("--weight", metavar="COLUMN", help="how many cases each row stands for")
        parser.add_argument("--json", action="store_true", help="print JSON at full precision")
        _add_reading_flags(parser)
    return parsers


def _parse_list(text: str) -> list[str]:
    """Split a comma-separated list of names. A name that holds a comma goes in quotation marks, as in CSV."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _parse_number(text: str) -> float:
    try:
        return typed_number(text)
    except ScenarioError as error:
        raise argparse.ArgumentTypeError(error) from None


def _parse_prior(text: str) -> str | list[float]:
    """Parse `--prior`, which is either a prior's name or its parameters as a comma-separated list."""
    try:
        return text if text.isalpha() else list(map(typed_number, _parse_list(text)))
    except ScenarioError as error:
        raise argparse.ArgumentTypeError(error) from None


def window_parser() -> argparse.ArgumentParser:
    """Return the argument parser for `bayesdec [FILE]`, which opens the window."""
    listing = "".join(f"\n  {name:<10}{description}" for name, description in DESCRIPTIONS.items())
    parser = _Parser(
        prog="bayesdec",
        usage="bayesdec [FILE]\n       bayesdec COMMAND ...",
        description="Open the BayesDec window.",
        epilog=f"commands, which need no display and each have --help:{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="a .bayesdec scenario to open")
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="show the version and exit")
    return parser
