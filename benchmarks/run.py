"""Print each speed beside its baseline from the same run."""

import argparse
import gc
import tempfile
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

import bayesdec_gui as bd
import bulk
import frames
import growth
import limited
import starting
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.files.examples import example_file, example_files
from bayesdec_gui.topics.plans.result import best_plan
from bayesdec_gui.util.heap import set_up_the_heap


def verdict(met):
    return "met" if met else "MISSED"


def report(what, seconds, baseline, baseline_seconds, target=None):
    ratio = seconds / baseline_seconds
    times = f"{1000 * seconds:7.1f} ms   {baseline} {1000 * baseline_seconds:.1f} ms"
    aim = f"   target {target:.3g}×: {verdict(ratio <= target)}" if target else ""
    print(f"{what:<40}{times:<44}{ratio:5.2f}×{aim}", flush=True)


def edits(args):
    for classes, target in ((2, 1.25), (5, 2), (10, 2)):
        ours, floor = frames.workbench(classes), frames.floor(classes, args.floor)
        frames.race(ours, floor)
        report(f"edit to frame, {classes} classes", ours.median, "floor", floor.median, target)


def large_edits(args):
    for what, make, target in (
        ("100 classes", partial(frames.workbench, 100), 10),
        ("100 classes, 199 regions", lambda: frames.typing_a_prior(growth.normals(100)), 8),
        ("1,000 numbers", lambda: frames.typing_a_prior(growth.with_features(1000)), 10),
        ("1,000 tables", lambda: frames.typing_a_prior(growth.with_features(1000, "table")), 10),
    ):
        ours, floor = make(), frames.floor(2, args.floor)
        frames.race(ours, floor, rounds=4, edits=20)
        report(f"edit to frame, {what}", ours.median, "two-class floor", floor.median, target)


def evaluations(_):
    """Each is the whole `evaluate` command, in a process of its own. `cliffs.py` does the same for random ones."""
    with tempfile.TemporaryDirectory() as folder:
        for what, scenario, target in (
            ("30 Gaussian classes", growth.gaussians(30), 3),
            ("a long-tailed count", growth.long_tailed_count(), None),
            ("1,000 features", growth.with_features(1000), None),
        ):
            bd.save(scenario, path := Path(folder, "slow.bayesdec"))
            commands = (partial(bulk.peak_megabytes, "evaluate", each) for each in (path, example_files()[0]))
            ours, usual = bulk.in_turns(*commands, rounds=3)
            report(f"evaluate {what}", ours, "the first example", usual, target or 3 / usual)  # or else 3 s


def handouts(_):
    """Each is the whole `handout` command with its two usual sliders, beside `evaluate` on the first example."""
    with tempfile.TemporaryDirectory() as folder:
        usual = partial(starting.command, "evaluate", example_files()[0])
        for name in ("cancer-screening", "credit"):
            ours = partial(starting.command, "handout", example_file(name), "-o", Path(folder, "handout.html"))
            times = bulk.in_turns(ours, usual, rounds=5)
            report(f"handout of {name}", times[0], "evaluate", times[1], 4)


def peer(_):
    for classes in (2, 5, 10):
        ours, theirs = frames.workbench(classes), frames.in_matplotlib(classes)
        frames.race(ours, theirs, rounds=4)
        report(f"edit to frame, {classes} classes", ours.median, "matplotlib", theirs.median)


def start(_):
    ours, bare = bulk.in_turns(
        *(partial(starting.first_frame, each) for each in (starting.OURS, starting.BARE)), rounds=15
    )
    report("first frame", ours, "bare pyqtgraph", bare, 1.4)


def mixed(args):
    solver, floor = growth.solving(growth.mixed(5)), frames.floor(5, args.floor)
    steps = count()
    ours, _ = bulk.in_turns(solver, lambda: floor.time_one(next(steps)), rounds=200)
    floor.window.hide()
    report("solve five mixed classes", ours, "floor", floor.median, 1)


def scale(_):
    """Ten times the classes make a loss table, and so a job, a hundred times as large."""
    for what, usual, job, make in (
        ("classes", 5, 100, lambda n: growth.solving(growth.mixed(n))),
        ("outcomes", 20, 10, lambda n: growth.solving(growth.tabled(n))),
        ("rows", 1_000_000, 12, growth.solving_scores),  # a sort takes n log n, and so 11.7 times as long
    ):
        large, small = make(10 * usual), make(usual)
        times = bulk.in_turns(large, small, rounds=7)
        report(f"solve {10 * usual:,} {what}", times[0], f"{usual:,}:", times[1], job)
        memory = growth.peak_bytes(large) / growth.peak_bytes(small)
        print(f"  its peak memory: {memory:.1f}×   target {job:.3g}×: {verdict(memory <= job)}")


def plane(args):
    ours, floor = frames.dragged_mean(), frames.floor(3, args.floor)
    frames.race(ours, floor)
    report("drag of a mean in the plane, 3 classes", ours.median, "floor", floor.median, 3)


def solve(_):
    labels, scores = bulk.fraud_scores(1_000_000)
    ours, other = bulk.in_turns(
        lambda: bulk.solve(labels, scores), lambda: bulk.sort_and_sum(labels, scores), rounds=21
    )
    report("first solve of 1M scores", ours, "argsort + cumsum", other, 1.5)


def score_edits(_):
    for workspace, name in enumerate(("Decide", "Evaluate")):
        many, few = (frames.with_scores(bulk.fraud_scenario(*bulk.fraud_scores(n)), workspace) for n in (10**6, 1000))
        frames.race(many, few)
        report(f"edit with 1M scores, in {name}", many.median, "with 1,000", few.median, 1.5)


def decide(_):
    labels, x = bulk.measurements(1_000_000)
    columns = {f"x{j}": np.ascontiguousarray(column) for j, column in enumerate(x.T)}
    for model, other, target in (("qda", QuadraticDiscriminantAnalysis(), 5), ("naive", GaussianNB(), 5)):
        scenario = bd.fit({"label": labels, **columns}, "label", model=model)
        ours, theirs = bulk.in_turns(
            lambda scenario=scenario: bd.decide(scenario, columns).actions,
            partial(other.fit(x, labels).predict_proba, x),
        )
        report(f"decide 1M × 8 × 5 classes, {model}", ours, "scikit-learn", theirs, 1 / target)


def per_case(_):
    columns, own = bulk.with_amounts(1_000_000)
    fixed = replace(own, **bulk.FRAUD, per_case={})
    ours, other = bulk.in_turns(*(partial(bulk.decide_and_read, each, columns) for each in (own, fixed)))
    report("decide 1M rows at their own losses", ours, "fixed losses", other, 2)


def limits(_):
    """The window's longest pause, from an edit until its limits are solved, beside an edit with no limits."""
    _, own = bulk.with_amounts(1_000_000, bulk.LIMITS)
    for name, scenario in (("fixed", replace(own, **bulk.FRAUD, per_case={})), ("per-case", own)):
        (pause, solved), (usual, _) = map(frames.longest_pause, (scenario, replace(scenario, limits=())))
        report(f"1M scores, 2 limits, {name}: pause", pause, "no limits", usual, 2)
        print(f"  the limits are solved after {solved:.1f} s")


def limited_scores(_):
    """The whole `scores` command, in CPU time. Its growth leaves out the start, and n log n makes that 12 times."""
    with tempfile.TemporaryDirectory() as folder:
        small, usual, large = (limited.write_payments(Path(folder, f"{n}.csv"), n) for n in (10**5, 300_000, 10**6))
        weighted = *limited.LIMITS, "--weight", "weight"
        limited.cost_of_scores(small, *weighted)  # so that every module is compiled and read
        runs = [[limited.cost_of_scores(usual, *each)[0] for each in (limited.LIMITS, ())] for _ in range(3)]
        ours, other = np.median(runs, axis=0)
        report("scores, 300,000 rows, 2 limits", ours, "no limits", other, 4)
        few, many = (limited.cost_of_scores(each, *weighted, with_start=False) for each in (small, large))
        report("the same with weights, 1M rows", many[0], "100,000:", few[0], 12)
        memory = many[1] / few[1]
        print(f"  its peak memory, {many[1]:.0f} MB: {memory:.1f}×   target 12×: {verdict(memory <= 12)}")


def backtest(_):
    """Both read the same file. The commands run in processes of their own, and `decide` writes its output."""
    labels, scores = bulk.fraud_scores(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        old, new, rule = (Path(folder, name) for name in ("old.csv", "new.csv", "rule.bayesdec"))
        bulk.write_scores(old, 20_000)
        pl.DataFrame({"label": labels, "score": scores}).write_csv(new)
        bd.save(scenario := replace(bd.scores(old, "label", "score", 1), **bulk.FRAUD), rule)
        ours, other = bulk.in_turns(
            partial(bulk.peak_megabytes, "backtest", rule, new),
            partial(bulk.peak_megabytes, "decide", rule, new, "-o", Path(folder, "out.csv")),
            rounds=5,
        )
        report("backtest 1M rows, the command", ours, "decide", other, 2)
        ours, other = bulk.in_turns(
            lambda: bd.backtest(scenario, new).to_dict(), partial(bulk.decide_and_read, scenario, new)
        )
        report("backtest 1M rows, in Python", ours, "decide", other, 2)


def plan(_):
    """Free tests are never pruned, so they are the slowest to plan."""
    rates = np.random.default_rng(0).uniform(0.6, 0.9, (8, 2))
    tests = [
        {"kind": "table", "name": f"t{i}", "outcomes": ["+", "-"], "likelihoods": [[a, 1 - a], [1 - b, b]]}
        for i, (a, b) in enumerate(rates)
    ]
    problem = {"classes": ["ill", "well"], "priors": [0.4, 0.6], "actions": ["treat", "wait"], "loss": [[0, 1], [1, 0]]}
    eight, four = (bd.Scenario(**problem, features=each) for each in (tests, tests[:4]))
    ours, other = bulk.in_turns(*(lambda each=each: best_plan(Analysis(each)).get() for each in (eight, four)))
    report("plan 8 binary tests", ours, "4 tests", other, 81)


def files(_):
    with tempfile.TemporaryDirectory() as folder:
        large, small, rule = (Path(folder, name) for name in ("large.csv", "small.csv", "rule.bayesdec"))
        bulk.write_scores(large, 10_000_000)
        bulk.write_scores(small, 2_000_000)
        ours, other = bulk.in_turns(lambda: bulk.to_rule(large), lambda: bulk.read_and_sort(large), rounds=5)
        report("10M scores from disk to rule", ours, "polars read + sort", other, 2)
        peak = bulk.peak_megabytes("scores", large, "--label", "label", "--score", "score", "--positive", 1, "-o", rule)
        print(f"  its peak memory: {peak:.0f} MB   target 1500 MB: {verdict(peak <= 1500)}")
        peaks = [bulk.peak_megabytes("decide", rule, path, "-o", Path(folder, "out.csv")) for path in (small, large)]
        print("peak memory of decide on 2M and on 10M rows: {:.0f} MB and {:.0f} MB".format(*peaks))


BENCHMARKS = {
    each.__name__: each
    for each in (
        edits,
        large_edits,
        evaluations,
        handouts,
        peer,
        plane,
        start,
        mixed,
        scale,
        solve,
        score_edits,
        decide,
        per_case,
        limits,
        limited_scores,
        backtest,
        plan,
        files,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; default all")
    parser.add_argument("--floor", metavar="SCRIPT", help="another floor: a Window(classes) with a .model")
    arguments = parser.parse_args()
    set_up_the_heap()  # as the program does when it starts; each baseline has the same
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as private:  # the user's theme, layout and unsaved work play no part
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, private)
        for name in arguments.names or BENCHMARKS:
            BENCHMARKS[name](arguments)
            gc.collect()  # Qt hangs if the next benchmark's worker thread collects this one's windows
