"""Runs each command. A module that only one of them needs is imported inside it, so that the window starts quickly."""

import argparse
import io
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bayesdec_gui import api
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.fixing import with_fixed_rule
from bayesdec_gui.api.checking import adaptation, checked_analysis, grouping_of
from bayesdec_gui.catalogue.answer import fitted_blocks
from bayesdec_gui.catalogue.plots import FIGURE
from bayesdec_gui.cli.decision_flags import decision_options, stated_priors
from bayesdec_gui.cli.parsers import DESCRIPTIONS, command_parsers, window_parser
from bayesdec_gui.cli.progress import ProgressLine
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.style import FigureStyle, parse_range
from bayesdec_gui.display.cures import with_flags
from bayesdec_gui.display.document import as_text
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.overwriting import Output, check_replaceable
from bayesdec_gui.files.paper import at_size
from bayesdec_gui.files.readers.formats import FORMATS, TABLE_SUFFIXES, naming_file_in_errors, open_table
from bayesdec_gui.files.scenario_file import load, save
from bayesdec_gui.gui.app import startup
from bayesdec_gui.model.converting import converted
from bayesdec_gui.model.data_spec import READING_OPTIONS, FitOptions, TableSpec
from bayesdec_gui.model.scenario import Scenario, inputs_of
from bayesdec_gui.topics.inputs.text import backwards_warning
from bayesdec_gui.util.atomic import write_atomically
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Pending
from bayesdec_gui.util.encoding import json_text
from bayesdec_gui.util.progress import listening_to_progress, report_progress
from bayesdec_gui.util.words import join_words

_LIMIT_BROKEN = 1  # the exit status
_progress_line = ProgressLine()


def _print(text: str) -> None:
    """Write to standard output, and turn a failure such as a closed pipe into a ScenarioError."""
    _progress_line.clear()
    try:
        print(text, end="", flush=True)
    except OSError as error:
        sys.stdout = io.StringIO()  # or Python would try again at exit
        raise ScenarioError(f"cannot write the output: {error.strerror}") from None


def _tell(messages: Iterable[str]) -> None:
    """Write each warning or error that is not empty to standard error."""
    _progress_line.clear()
    for message in filter(None, messages):
        print(f"bayesdec: {with_flags(message)}", file=sys.stderr)


def _reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the flags that say how to read the data table, as keyword arguments."""
    return {name: getattr(args, name) for name in READING_OPTIONS}


def _fit(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in ("positive", "categories", *FitOptions.__struct_fields__)}
    _fit_and_save(partial(api.fit, args.data, args.label, args.features, **options), args)


def _scores(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in ("positive", "scale", "calibration", "lower", "complete_rows")}
    options |= {"covariates": args.covariates, "categories": args.categories}
    names = [name for each in args.score or () for name in each]
    _fit_and_save(partial(api.scores, args.data, args.label, names, **options), args)


def _fit_and_save(fit: Callable[..., Scenario], args: argparse.Namespace) -> None:
    """Call `fit` with the reading options, save its scenario, and print a summary and any remarks."""
    check_replaceable(args.output, "scenario", None, args.data)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the notes say the same
        rows = {name: getattr(args, name) for name in ("weight", "weights_are", "case", "order")}
        scenario = fit(**rows, **decision_options(args), **_reading_options(args))
    analysis = analysis_with_data(scenario)
    save(with_fixed_rule(analysis), args.output)
    # The summary skips results that are still slow, but not those of limits or cuts, which the user just asked for.
    if not scenario.limits and scenario.fixed_cuts is None:
        analysis = Analysis(scenario, analysis.rows, previous=analysis, schedule=lambda _: Pending())
    _print(as_text(fitted_blocks(analysis)))
    _tell([backwards_warning(analysis), scenario.notes])


def _published(args: argparse.Namespace) -> None:
    from bayesdec_gui.editing.published import ENTRIES
    from bayesdec_gui.topics.post_test.text import post_test_blocks

    scenario = api.published(**{key: getattr(args, key) for key in ENTRIES})
    if args.output is not None:
        check_replaceable(args.output, "scenario", None)
        save(scenario, args.output)
    if args.json:
        _print(json_text(api.evaluate(scenario).to_dict()))
    else:
        _print(as_text(post_test_blocks(analysis_with_data(scenario))))


def _decide(args: argparse.Namespace) -> None:
    # polars loads only when a table is wanted.
    from bayesdec_gui.files.readers.deciding import Decider, with_known_missing_codes
    from bayesdec_gui.files.readers.matching import wanted_names
    from bayesdec_gui.files.rule_store import rule_to_decide_by

    if Path(args.output).suffix.lower() in set(TABLE_SUFFIXES) - set(FORMATS[-1].suffixes):
        raise ScenarioError(f"cannot write {args.output}: decisions are written as CSV, so end the name in .csv")
    rule = rule_to_decide_by(_load_scenario(args, "decisions"))
    table_spec = converted({**_reading_options(args), "path": args.data}, TableSpec, "reading")
    with naming_file_in_errors(table_spec):
        known = rule.saved.table
        table = open_table(with_known_missing_codes(known, table_spec), wanted_names(rule.inputs, known))
        decider = Decider(rule, table, args.if_unobserved, args.column_names)
        decider.write(args.output)
    _print("\n".join(decider.summary()) + "\n")
    _tell(decider.warnings())


def _load_scenario(args: argparse.Namespace, output: Output = "export") -> Scenario:
    """Load the command's scenario, with its observation replaced by any `--at` values.

    Raises ScenarioError if the command's output would overwrite an input, or a file of another kind.
    """
    scenario = load(args.file)
    if "output" in args:
        check_replaceable(
            args.output, output, scenario, args.file, getattr(args, "data", ""), getattr(args, "on", "") or ""
        )
    if getattr(args, "at", None) is None:
        return scenario
    observation = {}
    for entry in args.at:
        if "=" not in entry:
            raise ScenarioError(f"--at takes NAME=VALUE, not “{entry}”")
        known = [each.name for each in inputs_of(scenario) if entry.startswith(f"{each.name}=")]
        name = max(known, key=len, default=entry.partition("=")[0].strip())  # a name may itself hold "="
        if name in observation:
            raise ScenarioError(f"--at gives “{name}” twice")
        observation[name] = entry[len(name) :].partition("=")[2] or None
    return replace(scenario, observation=observation)


@contextmanager
def _telling_warnings() -> Iterator[None]:
    """Write the warnings of the public functions to standard error, once the block has ended well."""
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        yield
    _tell(str(each.message) for each in caught if each.category is UserWarning)


def _evaluate(args: argparse.Namespace) -> None:
    with _telling_warnings():
        evaluation = api.evaluate(_load_scenario(args), what_if=args.what_if, interval_width=args.interval_width)
        _print(json_text(evaluation.to_dict()) if args.json else str(evaluation))


def _backtest(args: argparse.Namespace) -> int:
    options = {name: getattr(args, name) for name in ("label", "labels", "by", "period", "at_priors", "weight")}
    with _telling_warnings():
        result = api.backtest(load(args.file), args.data, **options, **_reading_options(args))
        _print(json_text(result.to_dict()) if args.json else str(result))
    if result.limits_met:
        return 0
    _tell(["A limit is broken on these cases."])
    return _LIMIT_BROKEN


def _compare(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in ("data", "label", "labels", "at_priors", "weight")}
    with _telling_warnings():
        result = api.compare(args.files, **options, **_reading_options(args))
        _print(json_text(result.to_dict()) if args.json else str(result))


def _refit(args: argparse.Namespace) -> None:
    old, options = load(args.file), {name: getattr(args, name) for name in ("label", "labels", "weight")}
    check_replaceable(args.output, "scenario", old, args.file, args.data)
    priors: Any = args.priors if args.priors in (None, "counted") else stated_priors(args.priors)
    with _telling_warnings():
        new = api.refit(old, args.data, **options, priors=priors, **_reading_options(args))
        changes = api.changes(old, new)
        text = json_text(changes.to_dict()) if args.json else str(changes)
        save(new, args.output)
        _print(text)


def _adapt(args: argparse.Namespace) -> None:
    from bayesdec_gui.topics.adapt.text import prior_blocks
    from bayesdec_gui.util.records import as_json

    scenario = load(args.file)
    check_replaceable(args.output, "scenario", scenario, args.file, args.data)
    adapted, estimate, doubts = adaptation(scenario, args.data, args.weight, _reading_options(args))
    save(adapted, args.output)
    _print(json_text(as_json(estimate.summary)) if args.json else as_text(prior_blocks(scenario, estimate)))
    _tell(doubts)


def _checked_analysis(args: argparse.Namespace) -> Analysis:
    """Return the analysis of the command's scenario, held against the cases, groups and rules that its flags name."""
    checks = args.on, grouping_of(args.by, args.period), args.vs or (), args.at_priors, args.label, args.labels
    return checked_analysis(_load_scenario(args), *checks, **_reading_options(args))


def _export_table(args: argparse.Namespace) -> None:
    from bayesdec_gui.catalogue.tables import named_table
    from bayesdec_gui.files import formats
    from bayesdec_gui.files.table_files import table_content

    if args.plot:
        raise ScenarioError("give either --table or --plot, and export the other to a file of its own")
    kind = formats.format_of(args.output, formats.TABLES)
    write_atomically(args.output, table_content(named_table(_checked_analysis(args), args.table), kind))


def _new_names(entries: list[str]) -> dict[str, str]:
    """Read each CURVE=NAME. The last equals sign parts them, since a curve's own name may hold one."""
    if unparted := [each for each in entries if "=" not in each]:
        raise ScenarioError(f"--rename takes CURVE=NAME, not “{unparted[0]}”")
    return {old.strip(): new.strip() for old, _, new in (each.rpartition("=") for each in entries)}


def _export(args: argparse.Namespace) -> None:
    from bayesdec_gui.catalogue.requests import validate_figure
    from bayesdec_gui.files import exports, formats

    if args.table is not None:
        _export_table(args)
        return
    if args.output.lower().endswith(".docx"):
        raise ScenarioError("a Word document holds one table; name it, as in --table accuracy")
    kind = formats.format_of(args.output, formats.PICTURES | formats.RESULTS)
    analysis = _checked_analysis(args)
    if kind == "xlsx" and args.plot:
        raise ScenarioError("a workbook holds the results; for a plot's curves, end the name in .csv or .json")
    style = FigureStyle(
        args.text_size,
        args.title,
        args.x_label,
        args.y_label,
        parse_range(args.x_range),
        parse_range(args.y_range),
        legend=not args.no_legend,
        greyscale=args.greyscale,
        bands=not args.no_bands,
        auc_in_legend=args.auc_in_legend,
        names=_new_names(args.rename),
    )
    requested = Figure(
        tuple(args.plot or [FIGURE]), args.x, args.y, args.of, hold=not args.marginalise, scale=args.axes, style=style
    )
    figure = validate_figure(analysis, requested)
    if kind in formats.RESULTS:
        content = exports.export_numbers(analysis, figure if args.plot else None, kind)
    else:
        figure, paper = at_size(figure, args.size, args.dpi)
        content = startup.picture_without_window(analysis, figure, kind, paper)
    write_atomically(args.output, content)


def _report(args: argparse.Namespace) -> None:
    from bayesdec_gui.files import formats

    kind = formats.format_of(args.output, formats.REPORTS)
    analysis = _checked_analysis(args)
    sections = None if args.sections is None else [name for names in args.sections for name in names]
    write_atomically(args.output, startup.report_without_window(analysis, kind, sections, with_case=bool(args.at)))


def _rule(args: argparse.Namespace) -> None:
    with _telling_warnings():
        api.rule(
            _load_scenario(args), args.output, dialect=args.dialect, if_unobserved=args.if_unobserved, plan=args.plan
        )


def _exercises(args: argparse.Namespace) -> None:
    from bayesdec_gui.files import formats
    from bayesdec_gui.files.exercises.files import write_sheet
    from bayesdec_gui.topics.exercises.sheet import draw_sheet

    formats.format_of(args.output, formats.EXERCISES)
    scenario = _load_scenario(args)
    topics = args.questions and [name for each in args.questions for name in each]
    sheet = draw_sheet(scenario, args.count, args.seed, topics, report_progress)
    files = write_sheet(sheet, args.output, startup.pdf_without_window, scenario, args.file)
    _print(f"Wrote {join_words(list(map(str, files)))}.\n")
    _tell(sheet.remarks)


def _handout(args: argparse.Namespace) -> None:
    from bayesdec_gui.files import formats

    formats.format_of(args.output, formats.HANDOUTS)
    analysis = analysis_with_data(_load_scenario(args))
    write_atomically(args.output, startup.handout_without_window(analysis, args.vary or (), report_progress))


_COMMANDS: dict[str, Callable[[argparse.Namespace], int | None]] = {
    "evaluate": _evaluate,
    "export": _export,
    "report": _report,
    "rule": _rule,
    "fit": _fit,
    "scores": _scores,
    "published": _published,
    "decide": _decide,
    "backtest": _backtest,
    "compare": _compare,
    "refit": _refit,
    "adapt": _adapt,
    "exercises": _exercises,
    "handout": _handout,
}


def run(words: list[str]) -> int:
    """Run the command that these arguments name, or open the window. Return the exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe would otherwise have no − or ∞
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if words and words[0] in DESCRIPTIONS:
            _progress_line.restart()
            with listening_to_progress(_progress_line.show):
                parser = command_parsers(lists_plots=words[0] == "export")[words[0]]
                return _COMMANDS[words[0]](parser.parse_args(words[1:])) or 0
        # The commands' help lists every plot, and loading those would slow the window's start.
        parser = window_parser()
        if len(words) > 1 and not words[0].startswith("-"):
            parser.error(f"“{words[0]}” is not a command; choose from {', '.join(DESCRIPTIONS)}")
        startup.run(parser.parse_args(words).file)
    except (ScenarioError, startup.DesktopError) as error:
        _tell([str(error)])
        return 2
    finally:
        _progress_line.clear()
    return 0
