"""Print each speed beside its baseline from the same run."""

import argparse

from PySide6.QtWidgets import QApplication

import frames


def report(what, seconds, baseline, baseline_seconds, target):
    ratio = seconds / baseline_seconds
    verdict = "met" if ratio <= target else "MISSED"
    times = f"{1000 * seconds:7.1f} ms   {baseline} {1000 * baseline_seconds:.1f} ms"
    print(f"{what:<40}{times:<36}{ratio:5.2f}×   target {target}×: {verdict}", flush=True)


def edits(args):
    for classes in (2, 5, 10):
        ours, floor = frames.workbench(classes), frames.floor(classes, args.floor)
        frames.race(ours, floor)
        report(f"edit to frame, {classes} classes", ours.median, "floor", floor.median, 2)


def plane(args):
    ours, floor = frames.dragged_mean(), frames.floor(3, args.floor)
    frames.race(ours, floor)
    report("drag of a mean in the plane, 3 classes", ours.median, "floor", floor.median, 3)


BENCHMARKS = {"edits": edits, "plane": plane}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; default all")
    parser.add_argument("--floor", metavar="SCRIPT", help="another floor: a Window(classes) with a .model")
    arguments = parser.parse_args()
    application = QApplication([])
    application.setStyle("Fusion")
    for name in arguments.names or BENCHMARKS:
        BENCHMARKS[name](arguments)
