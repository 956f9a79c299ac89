import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.cli import main
from bayesdec_gui.files import formats
from problems import cost, normal, on_a_line, with_table

ROOT = Path(__file__).parents[1]
NO_DISPLAY = {
    k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY") and not k.startswith("QT_QPA")
}


@pytest.fixture
def file(tmp_path):
    scenario = on_a_line(normal(0), normal(2), classes=["<b>A&", "=B"], reject=cost(0.2, 0.2), observation={"x": 3})
    bd.save(scenario, tmp_path / "s.bayesdec")
    return tmp_path / "s.bayesdec"


def python(*words, **environment):
    return subprocess.run(
        [sys.executable, *map(str, words)],
        env=NO_DISPLAY | environment,
        capture_output=True,
        encoding="utf-8",
    )


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_evaluate_prints_what_the_api_gives(command, file):
    _, out, _ = command("evaluate", file, "--at", "x=1/2", "--json")
    assert json.loads(out) == bd.evaluate(bd.load(file), at={"x": 0.5}).to_dict()
    _, out, _ = command("evaluate", file)
    assert "At x = 3: say =B" in out
    assert re.search(r"0\.307 to 1\.693 +reject", out)  # 1 ± ln(4)/2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["evaluate", "--at", "x"], "NAME=VALUE"),
        (["evaluate", "--at", "x=big"], "“big” is not a number"),
        (["evaluate", "--at", "x=1", "--at", "x=2"], "twice"),
        (["evaluate", "--jsn"], "--jsn"),
        (["export", "-o", "out.gif"], ".png, .svg"),
        (["export", "-o", "out.png", "--plot", "frequencies"], "choose from figure, joint"),
        (["export", "-o", "out.png", "--size", "5x5"], "from 40 to 1200 mm"),
        (["export", "-o", "out.png", "--size", "1000x1000", "--dpi", "2000"], "too large"),
        (["export", "-o", "no/such/folder.svg"], "cannot write"),
    ],
)
@pytest.mark.gui
def test_bad_input_exits_2_with_one_message(command, file, words, message, monkeypatch):
    monkeypatch.chdir(file.parent)
    code, out, err = command(words[0], file, *words[1:])
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not list(file.parent.glob("out.*"))


@pytest.mark.parametrize("kind", [*formats.PICTURES, *formats.NUMBERS])
@pytest.mark.gui
def test_every_format_is_written(command, file, kind):
    assert command("export", file, "-o", out := file.with_suffix(f".{kind}"))[0] == 0
    start = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF", "csv": b"\xef\xbb\xbfsection", "json": b"{"}
    start["tiff"] = b"II*"
    assert out.read_bytes().startswith(start[kind])


@pytest.mark.gui
def test_a_png_has_the_size_and_dpi_asked_for(command, file):
    from PySide6.QtGui import QImage

    command("export", file, "-o", out := file.with_suffix(".png"), "--size", "254x127", "--dpi", "200")
    image = QImage(str(out))
    assert (image.width(), image.height(), round(image.dotsPerMeterX() * 0.0254)) == (2000, 1000, 200)


@pytest.mark.gui
def test_svg_and_pdf_are_vector_and_keep_names_as_text(command, file):
    for kind in ("svg", "pdf"):
        command("export", file, "-o", file.with_suffix(f".{kind}"))
    drawing = ElementTree.parse(file.with_suffix(".svg"))
    texts = {(element.text or "").strip() for element in drawing.findall(".//{*}text")}
    assert {"<b>A&", "say =B", "reject", "0.307", "1.693"} <= texts
    assert not drawing.findall(".//{*}image")
    stroked = [each for group in drawing.findall(".//{*}g[@stroke!='none']") for each in group]
    assert "non-scaling-stroke" not in {each.get("vector-effect") for each in stroked}  # viewers get it wrong
    assert len(stroked) > 50
    assert b"/Subtype /Image" not in file.with_suffix(".pdf").read_bytes()


def test_exported_curves_are_the_densities(command, file):
    command("export", file, "--plot", "joint", "-o", out := file.with_suffix(".csv"))
    header, *rows = rows_of(out)
    x, first, _ = zip(*([float(cell) for cell in row] for row in rows), strict=True)
    assert header == ["x", "p(x|C) P(C): <b>A&", "p(x|C) P(C): =B"]
    assert first == pytest.approx(stats.norm.pdf(x) / 2, rel=1e-12)


@pytest.mark.parametrize("plot", [[], ["--plot", "figure"]])
def test_names_stay_text_in_a_spreadsheet(command, tmp_path, plot):
    scenario = with_table(
        [[0.9, 0.1], [0.2, 0.8]], classes=["=1+1", "@x"], actions=["-a", "+b"], loss=[[-1, 1], [1, -2]]
    )
    bd.save(scenario, tmp_path / "s")
    command("export", tmp_path / "s", "-o", tmp_path / "o.csv", *plot)
    cells = {cell for row in rows_of(tmp_path / "o.csv") for cell in row}
    assert {"'+", "'-"} <= cells
    assert all(re.fullmatch(r"-[\d.e-]+", cell) for cell in cells if cell.startswith(("=", "+", "-", "@")))


def test_a_command_multiplies_matrices_on_one_thread():
    code = (
        "import os, threadpoolctl; [os.environ.pop(name) for name in list(os.environ) if name.endswith('_THREADS')];"
        "from bayesdec_gui.cli import main; main(['evaluate', 'no such file']);"
        "print(*{each['num_threads'] for each in threadpoolctl.threadpool_info()} | {1})"
    )
    assert python("-c", code).stdout.split() == ["1"]


@pytest.mark.gui
def test_the_window_starts_without_the_data_libraries():
    code = "import os, sys, bayesdec_gui as bd; bd.show().grab(); print(*sys.modules, flush=True); os._exit(0)"
    loaded = set(python("-c", code, QT_QPA_PLATFORM="offscreen").stdout.split())
    assert "pyqtgraph" in loaded
    assert not {"polars", "sklearn", "python_calamine", "scipy.stats", "scipy.optimize", "ziamath"} & loaded
    assert not {"scipy.special", "numpy.ma", "numpy.random"} & loaded
    assert not [name for name in loaded if "what_if." in name or ".learn." in name]
    what_if_topics = ("sensitivity", "minimax", "information", "plans", "uncertainty")
    assert not {f"bayesdec_gui.topics.{name}" for name in what_if_topics} & loaded


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a desktop")
@pytest.mark.gui
class TestWithoutDisplay:
    def test_export_works(self, file):
        assert python(ROOT / "main.py", "export", file, "-o", file.with_suffix(".pdf")).returncode == 0

    @pytest.mark.parametrize("environment", [{}, {"DISPLAY": "no such display"}])
    def test_the_window_explains(self, environment):
        run = python(ROOT / "main.py", **environment)
        assert run.returncode == 2
        assert "display" in run.stderr
        assert "desktop session" in run.stderr

    def test_a_missing_library_gets_its_cure(self):
        without_qt = "import sys; sys.modules['PySide6.QtWidgets'] = None"
        run = python("-c", f"{without_qt}; from bayesdec_gui.cli import main; sys.exit(main([]))")
        assert (run.returncode, "apt-get install libegl1" in run.stderr) == (2, True)


@pytest.mark.gui
def test_the_readme_names_the_libraries():
    from bayesdec_gui.gui.app.startup import LINUX_PACKAGES

    assert set(LINUX_PACKAGES.split()) <= set((ROOT / "README.md").read_text(encoding="utf-8").split())


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_long_command_shows_its_progress_on_a_terminal_only(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr("bayesdec_gui.cli.progress._SECONDS_BEFORE_SHOWING", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert main(["evaluate", str(ROOT / "resources/examples/10-three-in-the-plane.bayesdec")]) == 0
    output, errors = capsys.readouterr()
    assert "Working" not in output
    assert ("% done" in errors and errors.endswith(" \r")) if is_terminal else errors == ""


@pytest.mark.gui
def test_text_has_a_font_off_screen():
    code = (
        "from PySide6.QtGui import QFontMetrics; from bayesdec_gui.gui.app.startup import application; "
        "metrics = QFontMetrics(application().font()); print(*map(metrics.horizontalAdvance, ('iiii', 'WWWW')))"
    )
    narrow, wide = map(int, python("-c", code, QT_QPA_PLATFORM="offscreen").stdout.split())
    assert wide > 2 * narrow  # the boxes that stand for missing letters are all as wide
