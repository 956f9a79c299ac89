"""Every kind of exported page, on a phone, in Chromium and in Firefox. Each browser is started once."""

import re
import time
from dataclasses import replace

import pytest

import bayesdec_gui as bd
from bayesdec_gui.display.document import Equations, Grid, as_html
from bayesdec_gui.display.notation.templates import equation, maths
from bayesdec_gui.display.notation.tree import joined, rounded
from bayesdec_gui.files.examples import examples
from bayesdec_gui.files.handout import page as handout_page
from bayesdec_gui.files.pages import paper_colour, web_page
from browsers import BROWSERS, DESKTOP, SIDEWAYS, UPRIGHT, browser_tab, phone_faults
from studies import study

NAME = "<img src=x onerror=\"document.title='broken'\"></script>"
MARKUP = "<b>&amp;</mtext>\\{ 病"
pytestmark = [pytest.mark.gui, pytest.mark.slow]

_SLIDE = """(positions) => {
  const sliders = [...document.querySelectorAll("input")], text = (id) => document.getElementById(id).textContent;
  if (sliders[0].disabled) return null;
  sliders.forEach((each, i) => { each.value = positions[i]; each.dispatchEvent(new Event("input")); });
  const spaced = (id) => document.getElementById(id).innerText;
  return { values: [...document.querySelectorAll("output")].map((each) => each.textContent), plots: text("plots"),
    controls: spaced("controls"), tables: spaced("tables"), verdict: spaced("verdict"), details: spaced("details") };
}"""
_OUT_OF_SIGHT = """() => {
  document.querySelector("main").scrollIntoView();
  const isOut = ({ top, bottom }) => top < -1 || bottom > innerHeight + 5;
  return ["#controls", "#plots svg"].filter((each) => isOut(document.querySelector(each).getBoundingClientRect()));
}"""


def cancer():
    return replace(examples()["cancer-screening"], title=NAME, classes=["cancer", NAME])


def write_pages(folder, monkeypatch):
    monkeypatch.setattr(handout_page, "_most_frames", lambda _, is_lesson: 9)
    bd.handout(cancer(), folder / "decision.html", vary=["prior of cancer", "observed marker"])
    bd.handout(examples()["coin"], folder / "lesson.html")
    bd.exercises(examples()["cancer-screening"], count=1).save(folder / "exercises.html")
    bd.report(examples()["mammography"], folder / "report.html")
    terms = [maths("{} × (1 − {})", float(i - 3), rounded(i / 7)) for i in range(12)]
    lines = [equation("y = {} = exp({})", joined("+", terms), joined("-", terms)), equation("P({}) = 1 / 2", MARKUP)]
    blocks = [Grid([["unbreakable"] * 20]), Equations(lines)]
    (folder / "working.html").write_bytes(web_page("", as_html(blocks, paper_colour, paper=True)))


def slid(tab, *positions):
    """Move the sliders, once the page has unpacked its frames, and return the text of each part."""
    deadline = time.monotonic() + 60
    while (shown := tab.run(_SLIDE, list(positions))) is None:
        assert time.monotonic() < deadline, "the page's script did not start"
    return shown


def numbers_in(text):
    return [float(each.replace("−", "-")) for each in re.findall(r"−?\d+\.?\d*(?:e−\d+)?", text)]


def check_decision(tab):
    for positions in ((0, 0), (1, 2), (3, 1)):
        shown = slid(tab, *positions)
        prior, x = (numbers_in(each)[0] for each in shown["values"])
        wanted = bd.evaluate(replace(cancer(), priors=[prior, 1 - prior]), at={"marker": x}).to_dict()
        assert shown["verdict"].strip().endswith(wanted["observation"]["action"].replace("reject", "leave undecided"))
        cuts = [each["at"] for each in wanted["thresholds"]]
        for number in (wanted["observation"]["posteriors"]["cancer"], wanted["performance"]["risk"], *cuts):
            assert pytest.approx(number, rel=6e-4) in numbers_in(shown["details"])
        assert f"{cuts[0]:.3f}".rstrip("0") in shown["plots"]
        assert numbers_in(shown["tables"])[:2] == pytest.approx([prior, 1 - prior])
        assert f"leaves {1 - prior:.4g} for “{NAME}”" in shown["controls"]
    assert tab.run("() => [document.title, document.images.length]") == [NAME, 0]
    assert tab.run("() => performance.getEntriesByType('resource').length") == 0


def check_lesson(tab):
    tosses = [1, 1, 1, 0, 1, 0, 0, 1, 1]
    for positions in ((1, 2), (2, 1)):
        shown = slid(tab, *positions)
        n, weight = int(shown["values"][0]), float(shown["values"][1])
        heads = sum(tosses[:n])
        a, b = weight + heads, 2 + n - heads  # of the posterior, a beta distribution
        assert numbers_in(shown["verdict"])[-3:] == pytest.approx(
            [heads / n, (a - 1) / (a + b - 2), a / (a + b)], abs=6e-4
        )
        assert f"toss: {', '.join(map(str, tosses[:n]))}\n" in shown["details"]
        assert "posterior" in shown["plots"]
        assert f"Beta({a:g},{b:g})" in re.sub(r"[\s\u2061]", "", shown["details"])


def check_working(tab):
    assert tab.run("() => [...document.querySelectorAll('mtext')].pop().textContent") == MARKUP
    boxes = "[...[...document.querySelectorAll('mfrac')].pop().querySelectorAll('mn')]"
    top, bottom = tab.run(f"() => {boxes}.map((each) => each.getBoundingClientRect().toJSON())")
    assert top["bottom"] < bottom["top"]


def check_summary(tab, path):
    bd.report(study(), path, sections=["rule", "performance", "arithmetic"])
    assert phone_faults(tab, path) == []
    tab.resize(*DESKTOP)
    assert tab.run("() => document.querySelector('.summary').getBoundingClientRect().bottom") < 650


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.mark.parametrize("browser", BROWSERS)
def test_every_page_works_on_a_phone(browser, folder, monkeypatch):
    with browser_tab(browser) as tab:
        if not (folder / "working.html").exists():  # the other browser's test may have written them
            write_pages(folder, monkeypatch)
        for name in ("exercises", "exercises-key", "report", "working"):
            assert phone_faults(tab, folder / f"{name}.html") == []
        check_working(tab)
        for name, check in (("decision", check_decision), ("lesson", check_lesson)):
            assert phone_faults(tab, folder / f"{name}.html") == []
            check(tab)
            for size in (SIDEWAYS, UPRIGHT):
                tab.resize(*size)
                assert tab.run(_OUT_OF_SIGHT) == []
        if browser == "chromium":  # which is the quicker
            check_summary(tab, folder / "study.html")
