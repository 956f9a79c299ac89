"""The `bayesdec` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from bayesdec_gui import api
from bayesdec_gui.charts.catalogue import FIGURE, PLOTS, checked
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.numerals import parse_number
from bayesdec_gui.core.scenario import Scenario, variables
from bayesdec_gui.files import exports
from bayesdec_gui.files.atomic import write_atomically
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.files.results import json_text
from bayesdec_gui.files.scenario_file import load
from bayesdec_gui.gui import startup


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        print(f"BayesDec {startup.version()}")
        parser.exit()


def _commands() -> dict[str, argparse.ArgumentParser]:
    def command(name: str, description: str) -> argparse.ArgumentParser:
        parser = _Parser(prog=f"bayesdec {name}", description=description, allow_abbrev=False)
        parser.add_argument("file", metavar="FILE", help="a .bayesdec scenario")
        parser.add_argument(
            "--at",
            action="append",
            metavar="NAME=VALUE",
            help="an observed value; may be repeated, and takes the place of the file's whole observation",
        )
        return parser

    evaluate = command("evaluate", "print the decision, the rule and its performance")
    evaluate.add_argument("--json", action="store_true", help="print JSON at full precision")
    evaluate.set_defaults(run=_evaluate)

    export = command("export", "write plots as PNG, SVG or PDF, or numbers as CSV or JSON")
    export.add_argument("-o", "--output", required=True, metavar="OUT", help="its ending chooses the format")
    export.add_argument(
        "--plot",
        action="append",
        metavar="NAME",
        help=f"one of {', '.join([FIGURE, *PLOTS])}; repeat it to stack several. "
        "CSV and JSON hold the plot's curves, or without --plot the results",
    )
    export.add_argument("--x", metavar="NAME", help="the feature to plot across")
    export.add_argument("--y", metavar="NAME", help="the feature to plot upwards, in the plane")
    export.add_argument("--of", metavar="NAME", help="the class or action of a heat map")
    export.add_argument(
        "--marginalise", action="store_true", help="marginalise the other features, rather than hold those observed"
    )
    export.add_argument("--size", metavar="WIDTHxHEIGHT", help="in millimetres, such as 160x120")
    export.add_argument("--dpi", type=int, default=Paper.dpi, help="of a PNG (default: %(default)s)")
    export.set_defaults(run=_export)
    return {"evaluate": evaluate, "export": export}


def _window_parser(commands: dict[str, argparse.ArgumentParser]) -> argparse.ArgumentParser:
    listing = "".join(f"\n  {name:<10}{parser.description}" for name, parser in commands.items())
    parser = _Parser(
        prog="bayesdec",
        usage="bayesdec [FILE]\n       bayesdec COMMAND ...",
        description="Open the BayesDec window.",
        epilog=f"commands, which need no display and each have --help:{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="a .bayesdec scenario to open")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.set_defaults(run=lambda args: startup.run(args.file))
    return parser


def _scenario(args: argparse.Namespace) -> Scenario:
    scenario = load(args.file)
    if args.at is None:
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
    evaluation = api.evaluate(_scenario(args))
    sys.stdout.write(json_text(evaluation.to_dict()) if args.json else str(evaluation))


def _export(args: argparse.Namespace) -> None:
    kind, analysis = exports.format_of(args.output), Analysis(_scenario(args))
    asked = Figure(tuple(args.plot or [FIGURE]), args.x, args.y, args.of, hold=not args.marginalise)
    figure = checked(analysis.scenario, asked)
    if kind in exports.NUMBERS:
        content = exports.numbers(analysis, figure if args.plot else None, kind)
    else:
        paper = replace(Paper.suiting(figure), dpi=args.dpi)
        if args.size is not None:
            sides = args.size.lower().replace("×", "x").split("x")
            if len(sides) != 2:
                raise ScenarioError(f"--size takes millimetres as WIDTHxHEIGHT, such as 160x120, not “{args.size}”")
            paper = Paper(parse_number(sides[0]), parse_number(sides[1]), args.dpi)
        content = startup.picture_without_window(analysis, figure, kind, paper)
    write_atomically(args.output, content)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a Windows pipe would otherwise refuse − and ∞
    commands = _commands()
    parser = commands[words.pop(0)] if words and words[0] in commands else _window_parser(commands)
    if parser.prog == "bayesdec" and len(words) > 1 and not words[0].startswith("-"):
        parser.error(f"“{words[0]}” is not a command; choose from {', '.join(commands)}")
    args = parser.parse_args(words)
    try:
        args.run(args)
    except (ScenarioError, startup.DesktopError) as error:
        print(f"bayesdec: {error}", file=sys.stderr)
        return 2
    return 0
