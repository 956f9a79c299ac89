"""Works the application that was built for this system, with no Python on its path: `uv run pytest packaging`."""

import csv
import ctypes
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import xlsxwriter

from desktop import press, windows_of
from systems import UNDER_WINE

DIST = Path(__file__).resolve().parents[1] / "dist"
SYSTEM = {"linux": "linux", "win32": "windows", "darwin": "macos"}[sys.platform]
COMMAND, WINDOW, CONTENTS = {
    "linux": (".local/bin/bayesdec", ".local/bin/bayesdec", "BayesDec/_internal"),
    "windows": ("BayesDec/bayesdec.exe", "BayesDec/bayesdec-window.exe", "BayesDec/_internal"),
    "macos": (*["BayesDec.app/Contents/MacOS/bayesdec"] * 2, "BayesDec.app/Contents/Resources"),
}[SYSTEM]
PROGRESS = "BayesDec"  # the title of the dialog that shows during slow work
LACKING_IN_WINE = ("bcryptprimitives.dll", "icuuc.dll", "mscms.dll", "ucrtbase.dll")


def only_on(*systems):
    return pytest.mark.skipif(SYSTEM not in systems, reason=f"it applies only to {' and '.join(systems)}")


@pytest.fixture(scope="module")
def archive():
    return max(DIST.glob(f"BayesDec-*-{SYSTEM}-*"), key=lambda each: each.stat().st_mtime)


@pytest.fixture(scope="module")
def home(tmp_path_factory, archive):
    """A new user's home, with the archive unpacked and installed."""
    home = tmp_path_factory.mktemp("new usér")
    if SYSTEM == "macos":
        subprocess.run(["ditto", "-x", "-k", archive, home], check=True)
    else:
        shutil.unpack_archive(archive, home)
    if SYSTEM == "linux":
        subprocess.run([home / "BayesDec/install.sh"], check=True, env={"HOME": str(home), "PATH": os.defpath})
    if SYSTEM == "windows":
        (home / "AppData/Roaming").mkdir(parents=True)
        if UNDER_WINE:
            ctypes.WinDLL("user32").GetDesktopWindow()  # started by a command, the desktop would keep its pipes open
            for name in LACKING_IN_WINE:
                shutil.copy(Path(sys.base_prefix, name), home / "BayesDec")
    shutil.copytree(home / CONTENTS / "bayesdec_resources/examples", home, dirs_exist_ok=True)
    with xlsxwriter.Workbook(home / "cases.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("y", "x"), ("a", 0), ("a", 2), ("b", 4), ("b", 6)]):
            sheet.write_row(row, 0, cells)
    return home


def inherited(*names):
    return {name: os.environ[name] for name in names if name in os.environ}


def start(home, *words, program=COMMAND, **more):
    bare = {"HOME": str(home), "USERPROFILE": str(home), "PATH": str((home / program).parent), "LANG": "C.UTF-8"}
    if SYSTEM == "windows":  # whose own variables, such as WINDIR, the libraries count on
        bare = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "QT_"))} | bare
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([home / program, *words], cwd=home, env=bare | more, **pipes)


def run(home, line):
    process = start(home, *line.split())
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0 and "Traceback" not in errors, errors
    return output


@contextmanager
def window_on(home, file):
    process = start(home, file, program=WINDOW, **inherited("DISPLAY", "XAUTHORITY"))
    try:
        yield process
    finally:
        process.kill()
    assert process.communicate()[1] == ""


def wait_until(found, meanwhile=lambda: None):
    for _ in range(120):
        if found():
            return
        meanwhile()
        time.sleep(1)
    pytest.fail("the application did not get that far")


def window_called(words, process):
    """Return the window with the shortest title that has these words, or None."""
    windows = windows_of(process)
    return windows.get(min((title for title in windows if words in title), key=len, default=None))


def press_until(process, title, keys, found):
    """Press keys in a window until they have worked, but only when it is at rest, since Enter cancels slow work."""
    seen = []

    def press_if_at_rest():
        seen.append(titles := set(windows_of(process)))
        if seen[-3:] == [titles] * 3 and PROGRESS not in titles and (window := window_called(title, process)):
            press(window, keys)
            seen.clear()

    wait_until(found, press_if_at_rest)


@only_on("linux")
def test_the_desktop_knows_the_file_type(home):
    assert "application/x-bayesdec:*.bayesdec" in (home / ".local/share/mime/globs2").read_text()
    assert "application/x-bayesdec=bayesdec.desktop" in (home / ".local/share/applications/mimeinfo.cache").read_text()


@only_on("windows")
def test_no_library_of_the_system_or_stand_in_for_one_is_shipped(archive):
    with zipfile.ZipFile(archive) as files:
        names = {Path(each).name.lower() for each in files.namelist()}
    assert {"qt6core.dll", "vcruntime140.dll"} <= names
    assert names.isdisjoint(LACKING_IN_WINE)


def test_the_window_opens_an_example_with_its_own_libraries(home):
    with window_on(home, "07-three-classes.bayesdec") as process:
        if SYSTEM == "macos":  # where titles are private; the log is opened once the window has been shown
            wait_until((home / ".config/BayesDec/errors.log").exists)
        else:
            wait_until(lambda: window_called("three-classes", process))
        assert process.poll() is None
        if SYSTEM == "linux":
            pythons = [line for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines() if "python" in line]
            assert pythons
            assert all(str(home) in line for line in pythons)


@only_on("linux", "windows")
def test_the_window_imports_a_workbook_exports_a_figure_saves_and_quits(home):
    with window_on(home, "cases.xlsx") as process:
        press_until(process, "Import", "Return", lambda: window_called("cases*", process))
        press_until(process, "cases*", "ctrl+e", lambda: window_called("Export figure", process))
        press_until(process, "Export", "Return", (home / "cases.png").exists)
        press_until(process, "cases*", "ctrl+s", lambda: window_called("Save scenario", process))
        press_until(process, "Save scenario", "Return", (home / "cases.bayesdec").exists)
        press_until(process, "cases", "ctrl+q", lambda: process.poll() is not None)
    assert process.returncode == 0
    assert b"PNG" in (home / "cases.png").read_bytes()[:8]
    assert 2 < json.loads(run(home, "evaluate cases.bayesdec --json"))["thresholds"][0]["at"] < 4


def test_messages_are_in_utf8(home):
    assert "−∞.bayesdec" in start(home, "evaluate", "−∞.bayesdec").communicate(timeout=120)[1]


def test_a_workbook_is_imported_and_decided(home):
    run(home, "fit cases.xlsx --label y -o fitted.bayesdec")
    assert json.loads(run(home, "evaluate fitted.bayesdec --json"))["thresholds"][0]["at"] == pytest.approx(3)
    run(home, "decide fitted.bayesdec cases.xlsx -o decided.csv")
    with (home / "decided.csv").open(encoding="utf-8-sig") as decided:
        assert [row["action"][-1] for row in csv.DictReader(decided)] == list("aabb")


def test_a_table_is_written_for_word(home):
    run(home, "export 13-marker.bayesdec --table accuracy -o accuracy.docx")
    with zipfile.ZipFile(home / "accuracy.docx") as document:
        assert b"Sensitivity" in document.read("word/document.xml")


def test_a_mixture_is_fitted(home):
    run(home, "fit simulated-birds.csv --label species --family mixture -o mixed.bayesdec")
    assert '"family": "mixture"' in (home / "mixed.bayesdec").read_text("utf-8")


def test_it_samples(home):
    results = json.loads(run(home, "evaluate 17-separable.bayesdec --json"))
    assert results["learning"]["converged"]
    assert all(each["sampling"]["effective_sample_size"] > 100 for each in results["estimates"])


def test_quasi_random_draws_give_the_right_chance(home):
    given = {"format": "bayesdec", "version": 2, "classes": ["ill", "well"], "priors": [0.08, 0.92], "prior_cases": 100}
    given |= {"features": [], "actions": ["treat", "wait"], "loss": [[0, 10], [1, 0]]}
    (home / "unsure.bayesdec").write_text(json.dumps(given))
    found = json.loads(run(home, "evaluate unsure.bayesdec --json"))["uncertainty"]["probability_best"]
    assert found["treat"] == pytest.approx(0.367968, abs=0.005)  # P(Beta(8.5, 92.5) > 1/11)


@pytest.mark.parametrize(
    "example", sorted(each.name for each in (DIST.parent / "resources/examples").glob("*.bayesdec"))
)
def test_every_example_gives_a_report(home, example):
    run(home, f"report {example} -o report.pdf")
    assert (home / "report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("kind", "sign"), [("png", b"PNG"), ("svg", b"<svg"), ("pdf", b"%PDF"), ("xlsx", b"PK"), ("tiff", b"II*")]
)
def test_it_exports(home, kind, sign):
    run(home, f"export 09-parabola.bayesdec -o figure.{kind}")
    assert sign in (home / f"figure.{kind}").read_bytes()[:200]


@pytest.mark.parametrize("name", ["g.dta", "g.arff", "french-cp1252.csv"])
def test_other_formats_are_read_and_a_rule_is_written_in_a_dialect(home, name):
    shutil.copy(DIST.parent / "tests/inputs" / name, home)
    run(home, f"fit {name} --label y -o other.bayesdec")
    run(home, "rule other.bayesdec --dialect mysql -o rule.sql")
    assert "CAST(`" in (home / "rule.sql").read_text("utf-8")


def test_it_teaches(home):
    run(home, "exercises 01-cancer-screening.bayesdec --count 2 -o sheet.pdf")
    assert (home / "sheet-key.pdf").read_bytes().startswith(b"%PDF")
    run(home, "handout 05-mammography.bayesdec -o handout.html")
    assert 'type="range"' in (home / "handout.html").read_text("utf-8")


def test_it_backtests_and_adapts(home):
    process = start(home, "backtest", "12-fraud.bayesdec", "simulated-fraud-next-month.csv", "--by", "date", "--json")
    assert not all(each["met"] for each in json.loads(process.communicate(timeout=120)[0])["limits"])
    assert "priors" in run(home, "adapt 12-fraud.bayesdec simulated-fraud-next-month.csv -o new.bayesdec --json")


def test_it_takes_at_most_450_megabytes(home):
    files = (path for path in (home / Path(CONTENTS).parts[0]).rglob("*") if path.is_file() and not path.is_symlink())
    assert sum(path.stat().st_size for path in files) <= 450e6


def test_the_notices_cover_what_is_bundled(home):
    notices = f"{CONTENTS}/bayesdec_resources/manual/notices.txt" if SYSTEM == "macos" else "BayesDec/NOTICES.txt"
    text = (home / notices).read_text("utf-8")
    for name in ("GNU LESSER GENERAL PUBLIC LICENSE", "numpy ", "scipy ", "polars ", "pyreadstat "):
        assert name in text
    assert ("libxcb-cursor0" in text) == (SYSTEM == "linux")
    assert "\nopenssl " in text or not Path(sys.base_prefix, "conda-meta").is_dir()
