"""Works a built Linux application with no Python on its path: `xvfb-run uv run pytest packaging`."""

import csv
import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

DIST = Path(__file__).resolve().parents[1] / "dist"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A new user's home, with the archive unpacked and installed."""
    home = tmp_path_factory.mktemp("new user")
    shutil.unpack_archive(max(DIST.glob("BayesDec-*-linux-*.tar.xz"), key=lambda each: each.stat().st_mtime), home)
    subprocess.run([home / "BayesDec/install.sh"], check=True, env={"HOME": str(home), "PATH": os.defpath})
    shutil.copytree(home / "BayesDec/_internal/bayesdec_resources/examples", home, dirs_exist_ok=True)
    return home


def start(home, *words, **more):
    bare = {"HOME": str(home), "PATH": str(home / ".local/bin"), "LANG": "C.UTF-8"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(["bayesdec", *words], cwd=home, env=bare | more, **pipes)


def run(home, line):
    process = start(home, *line.split())
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0 and "Traceback" not in errors, errors
    return output


def test_the_desktop_knows_the_file_type(home):
    assert "application/x-bayesdec:*.bayesdec" in (home / ".local/share/mime/globs2").read_text()
    assert "application/x-bayesdec=bayesdec.desktop" in (home / ".local/share/applications/mimeinfo.cache").read_text()


def test_the_window_opens_an_example_with_its_own_libraries(home):
    display = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ}
    process = start(home, "07-three-classes.bayesdec", **display)
    try:
        search = ["xdotool", "search", "--sync", "--onlyvisible", "--all", "--pid", str(process.pid), "--name", "three"]
        subprocess.run(search, check=True, timeout=60)
        loaded = Path(f"/proc/{process.pid}/maps").read_text().splitlines()
    finally:
        process.kill()
    assert process.communicate()[1] == ""
    pythons = [line for line in loaded if "python" in line]
    assert pythons
    assert all(str(home) in line for line in pythons)


def test_a_workbook_is_imported_and_decided(home):
    with xlsxwriter.Workbook(home / "cases.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("y", "x"), ("a", 0), ("a", 2), ("b", 4), ("b", 6)]):
            sheet.write_row(row, 0, cells)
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
    files = (path for path in (home / "BayesDec").rglob("*") if path.is_file() and not path.is_symlink())
    assert sum(path.stat().st_size for path in files) <= 450e6


def test_the_notices_cover_what_is_bundled(home):
    text = (home / "BayesDec/NOTICES.txt").read_text("utf-8")
    for name in ("GNU LESSER GENERAL PUBLIC LICENSE", "numpy ", "scipy ", "polars ", "pyreadstat ", "libxcb-cursor0"):
        assert name in text
