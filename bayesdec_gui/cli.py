"""The `bayesdec` command line: its arguments, and one function to run each command.

A module that only one command needs is imported inside that command, so that the window starts quickly.
"""

import argparse
import csv
import io
import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn, get_args

from bayesdec_gui import api
from bayesdec_gui.charts.catalogue import FIGURE, PLOTS
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.converting import converted
from bayesdec_gui.core.model.data_spec import READING_OPTIONS, Divisor, FitOptions, ModelName, TableSpec
from bayesdec_gui.core.model.learning_setup import ESTIMATORS, NamedPrior
from bayesdec_gui.core.model.likelihoods.families import FAMILIES
from bayesdec_gui.core.model.likelihoods.scores import Method, Scale
from bayesdec_gui.core.model.scenario import Scenario, variables
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.core.util.numerals import parse_number
from bayesdec_gui.gui.app import startup
from bayesdec_gui.io.atomic import write_atomically
from bayesdec_gui.io.data import analysis_with_data, check_not_an_input
from bayesdec_gui.io.encoding import json_text
from bayesdec_gui.io.paper import Paper
from bayesdec_gui.io.readers.formats import TABLE_SUFFIXES
from bayesdec_gui.io.scenario_file import load, save
from bayesdec_gui.text.answer import fitted_blocks
from bayesdec_gui.text.data import backwards_warning
from bayesdec_gui.text.document import as_text


class _Parser(argparse.ArgumentParser):
    """Reports a usage error in one line, where argparse would print the whole usage text."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _VersionAction(argparse.Action):
    """Prints the version. Unlike argparse's own action, it looks the version up only when asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        print(f"BayesDec {startup.version()}")
        parser.exit()


_DESCRIPTIONS = {
    "evaluate": "print the decision, the rule and its performance",
    "export": "write plots as PNG, SVG or PDF, or numbers as CSV, JSON or XLSX",
    "report": "write a report to hand on, as PDF or HTML",
    "rule": "write the rule as a Python function, an SQL expression or JSON",
    "fit": "fit class models to labelled measurements",
    "scores": "turn a classifier's scores into a decision rule",
    "decide": "add posteriors, risks and an action to each row of a file",
}


def _commands() -> dict[str, argparse.ArgumentParser]:
    """Return the argument parser of every command, by the command's name."""

    def command(name: str, takes_observation: bool = True) -> argparse.ArgumentParser:
        parser = _Parser(prog=f"bayesdec {name}", description=_DESCRIPTIONS[name], allow_abbrev=False)
        parser.add_argument("file", metavar="FILE", help="a .bayesdec scenario")
        if takes_observation:
            help_text = "an observed value; may be repeated, and takes the place of the file's whole observation"
            parser.add_argument("--at", action="append", metavar="NAME=VALUE", help=help_text)
        return parser

    evaluate = command("evaluate")
    evaluate.add_argument("--json", action="store_true", help="print JSON at full precision")
    evaluate.add_argument("--what-if", action="store_true", help="add what would change the decision, and minimax")
    evaluate.set_defaults(run=_evaluate)

    export = command("export")
    export.add_argument("-o", "--output", required=True, metavar="OUT", help="its ending chooses the format")
    export.add_argument(
        "--plot",
        action="append",
        metavar="NAME",
        help=f"one of {', '.join([FIGURE, *PLOTS])}; repeat it to stack several. "
        "CSV and JSON hold the plot's curves, or without --plot the results",
    )
    export.add_argument("--x", metavar="NAME", help="the feature to plot across, or the input to sweep")
    export.add_argument("--y", metavar="NAME", help="the feature or the input to plot upwards")
    export.add_argument("--of", metavar="NAME", help="the class, action or parameter that the plot is about")
    export.add_argument(
        "--marginalise", action="store_true", help="marginalise the other features, rather than hold those observed"
    )
    export.add_argument("--size", metavar="WIDTHxHEIGHT", help="in millimetres, such as 160x120")
    export.add_argument("--dpi", type=int, default=Paper.dpi, help="of a PNG (default: %(default)s)")
    export.set_defaults(run=_export)
    report = command("report")
    report.add_argument("-o", "--output", required=True, metavar="OUT.{pdf,html}")
    report.set_defaults(run=_report)
    rule = command("rule", takes_observation=False)
    rule.add_argument("-o", "--output", required=True, metavar="OUT.{py,sql,json}")
    rule.set_defaults(run=_rule)
    return {"evaluate": evaluate, "export": export, "report": report, "rule": rule, **_data_commands()}


def _data_commands() -> dict[str, argparse.ArgumentParser]:
    """Return the argument parsers of the commands that read a data table, by name."""

    def command(name: str, output: str) -> argparse.ArgumentParser:
        parser = _Parser(prog=f"bayesdec {name}", description=_DESCRIPTIONS[name], allow_abbrev=False)
        if name == "decide":
            parser.add_argument("file", metavar="FILE", help="a .bayesdec scenario")
        else:
            parser.add_argument("--label", required=True, metavar="COLUMN", help="the true class, by name or number")
            parser.add_argument("--positive", metavar="LABEL", help="which of two classes is the positive one")
        parser.add_argument("data", metavar="DATA", help="a CSV, TSV, Excel or Parquet file")
        parser.add_argument("-o", "--output", required=True, metavar=output)
        reading = parser.add_argument_group("reading DATA, where the guess is wrong")
        reading.add_argument("--sheet", metavar="NAME", help="of a workbook")
        reading.add_argument("--encoding", metavar="NAME", help="such as cp1250")
        reading.add_argument(
            "--separator", type=lambda text: "\t" if text == "tab" else text, metavar="MARK", help=", ; | or tab"
        )
        reading.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, . or ,")
        reading.add_argument("--header", type=int, metavar="ROW", help="the row of column names, or 0 for none")
        reading.add_argument("--missing", type=_parse_list, metavar="A,B", help="the texts that mean a missing value")
        return parser

    fit = command("fit", "FILE")
    fit.add_argument("--features", type=_parse_list, metavar="A,B", help="default: every other column")
    fit.add_argument(
        "--categories", type=_parse_list, default=[], metavar="A,B", help="columns of numbers that are only codes"
    )
    fit.add_argument("--model", choices=get_args(ModelName), help="default: qda, or naive with --family or --estimate")
    fit.add_argument("--family", default="normal", choices=list(FAMILIES), metavar="NAME", help=", ".join(FAMILIES))
    fit.add_argument("--components", type=int, default=2, metavar="N", help="of a mixture (default: %(default)s)")
    fit.add_argument("--divisor", default="n", choices=get_args(Divisor), help="of variances (default: %(default)s)")
    fit.add_argument("--shrinkage", type=float, default=0.0, metavar="S", help="from 0, the default, to 1")
    fit.add_argument("--estimate", default="ml", choices=ESTIMATORS, help="default: %(default)s")
    fit.add_argument(
        "--prior", type=_parse_prior, metavar="NAME", help=f"{', '.join(get_args(NamedPrior))}, or numbers as A,B"
    )
    fit.add_argument(
        "--width", type=float, default=FitOptions().width, metavar="SD", help="of a logistic model's prior"
    )
    fit.add_argument("--seed", type=int, default=FitOptions().seed, metavar="N", help="of the sampler")
    fit.add_argument("--steps", type=int, default=FitOptions().steps, metavar="N", help="of the sampler")
    fit.set_defaults(run=_fit)

    scores = command("scores", "FILE")
    scores.add_argument(
        "--score", action="append", metavar="COLUMN", help="one for two classes; default: those named after the classes"
    )
    scores.add_argument("--scale", choices=get_args(Scale), help="default: as the scores suggest")
    scores.add_argument("--calibration", choices=get_args(Method), help="default: isotonic for two classes, else none")
    scores.add_argument("--lower", action="store_true", help="a lower score speaks for the positive class")
    scores.set_defaults(run=_scores)

    decide = command("decide", "OUT.csv")
    decide.set_defaults(run=_decide)
    return {"fit": fit, "scores": scores, "decide": decide}


def _print(text: str) -> None:
    """Write to standard output, and turn a failure such as a closed pipe into a ScenarioError."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        sys.stdout = io.StringIO()  # or Python would try again at exit
        raise ScenarioError(f"cannot write the output: {error.strerror}") from None


def _parse_list(text: str) -> list[str]:
    """Split a comma-separated list of names. A name that holds a comma goes in quotation marks, as in CSV."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def _parse_prior(text: str) -> str | list[float]:
    """Parse `--prior`, which is either a prior's name or its parameters as a comma-separated list."""
    try:
        return text if text.isalpha() else list(map(parse_number, _parse_list(text)))
    except ScenarioError as error:
        raise argparse.ArgumentTypeError(error) from None


def _reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the flags that say how to read the data table, as keyword arguments."""
    return {name: getattr(args, name) for name in READING_OPTIONS}


def _fit(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in ("categories", *FitOptions.__struct_fields__)}
    scenario = api.fit(
        args.data, args.label, args.features, positive=args.positive, **options, **_reading_options(args)
    )
    _save_fitted(scenario, args)


def _scores(args: argparse.Namespace) -> None:
    options = {"scale": args.scale, "calibration": args.calibration, "lower": args.lower, **_reading_options(args)}
    names = [name for each in args.score or () for name in _parse_list(each)]
    # `_save_fitted` prints the warning about reversed scores itself.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        _save_fitted(api.scores(args.data, args.label, names, args.positive, **options), args)


def _save_fitted(scenario: Scenario, args: argparse.Namespace) -> None:
    """Save a newly fitted scenario, print its summary, and print any remarks on standard error."""
    save(scenario, args.output)
    analysis = Analysis(scenario, schedule=lambda _: Pending())  # the summary skips slow results
    _print(as_text(fitted_blocks(analysis)))
    for remark in filter(None, (backwards_warning(analysis), scenario.notes)):
        print(f"bayesdec: {remark}", file=sys.stderr)


def _decide(args: argparse.Namespace) -> None:
    if Path(args.output).suffix.lower() in set(TABLE_SUFFIXES) - {".csv", ".txt"}:
        raise ScenarioError(f"cannot write {args.output}: decisions are written as CSV, so end the name in .csv")
    from bayesdec_gui.io.readers.deciding import decide_into  # polars loads only when a table is wanted

    table_spec = converted({**_reading_options(args), "path": args.data}, TableSpec, "reading")
    summary = decide_into(_load_scenario(args), table_spec, args.output)
    _print("\n".join(summary) + "\n")


def _window_parser() -> argparse.ArgumentParser:
    """Return the argument parser for `bayesdec [FILE]`, which opens the window."""
    listing = "".join(f"\n  {name:<10}{description}" for name, description in _DESCRIPTIONS.items())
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
    parser.set_defaults(run=lambda args: startup.run(args.file))
    return parser


def _load_scenario(args: argparse.Namespace) -> Scenario:
    """Load the command's scenario, with its observation replaced by any `--at` values.

    Raises ScenarioError if the command's output would overwrite the scenario's data file.
    """
    scenario = load(args.file)
    if "output" in args:
        check_not_an_input(args.output, scenario)
    if getattr(args, "at", None) is None:
        return scenario
    observation = {}
    for entry in args.at:
        if "=" not in entry:
            raise ScenarioError(f"--at takes NAME=VALUE, not “{entry}”")
        known = [each.name for each in variables(scenario) if entry.startswith(f"{each.name}=")]
        name = max(known, key=len, default=entry.partition("=")[0].strip())  # a name may itself hold "="
        if name in observation:
            raise ScenarioError(f"--at gives “{name}” twice")
        observation[name] = entry[len(name) :].partition("=")[2] or None
    return replace(scenario, observation=observation)


def _evaluate(args: argparse.Namespace) -> None:
    evaluation = api.evaluate(_load_scenario(args), what_if=args.what_if)
    _print(json_text(evaluation.to_dict()) if args.json else str(evaluation))


def _export(args: argparse.Namespace) -> None:
    from bayesdec_gui.charts.requests import validate_figure
    from bayesdec_gui.io import exports, formats

    kind = formats.format_of(args.output, formats.PICTURES | formats.RESULTS)
    analysis = analysis_with_data(_load_scenario(args))
    if kind == "xlsx" and args.plot:
        raise ScenarioError("a workbook holds the results; for a plot's curves, end the name in .csv or .json")
    requested = Figure(tuple(args.plot or [FIGURE]), args.x, args.y, args.of, hold=not args.marginalise)
    figure = validate_figure(analysis, requested)
    if kind in formats.RESULTS:
        content = exports.export_numbers(analysis, figure if args.plot else None, kind)
    else:
        paper = replace(Paper.default_for(figure), dpi=args.dpi)
        if args.size is not None:
            sides = args.size.lower().replace("×", "x").split("x")
            if len(sides) != 2:
                raise ScenarioError(f"--size takes millimetres as WIDTHxHEIGHT, such as 160x120, not “{args.size}”")
            paper = Paper(parse_number(sides[0]), parse_number(sides[1]), args.dpi)
        content = startup.picture_without_window(analysis, figure, kind, paper)
    write_atomically(args.output, content)


def _report(args: argparse.Namespace) -> None:
    from bayesdec_gui.io import formats

    kind = formats.format_of(args.output, formats.REPORTS)
    write_atomically(args.output, startup.report_without_window(analysis_with_data(_load_scenario(args)), kind))


def _rule(args: argparse.Namespace) -> None:
    from bayesdec_gui.core.decision.rule_clauses import clauses
    from bayesdec_gui.io import formats
    from bayesdec_gui.io.rule import rule_file

    kind = formats.format_of(args.output, formats.RULES)
    scenario = _load_scenario(args)
    write_atomically(args.output, rule_file(scenario, clauses(scenario), kind))


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, or open the window if none is named.

    `argv` is the arguments after the program's name, by default those of this process. Returns the exit status: 0,
    or 2 after bad input or if the window cannot start. A usage error, `--help` and `--version` raise SystemExit.
    """
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a Windows pipe would otherwise refuse − and ∞
    # The commands' help lists every plot, and loading those would slow the window's start.
    parser = _commands()[words.pop(0)] if words and words[0] in _DESCRIPTIONS else _window_parser()
    if parser.prog == "bayesdec" and len(words) > 1 and not words[0].startswith("-"):
        parser.error(f"“{words[0]}” is not a command; choose from {', '.join(_DESCRIPTIONS)}")
    args = parser.parse_args(words)
    try:
        if "output" in args:
            inputs = [getattr(args, name) for name in ("file", "data") if name in args]
            check_not_an_input(args.output, None, *inputs)
        args.run(args)
    except (ScenarioError, startup.DesktopError) as error:
        print(f"bayesdec: {error}", file=sys.stderr)
        return 2
    return 0
