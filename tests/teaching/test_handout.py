"""The handout, in a real browser."""

import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

import bayesdec_gui as bd
from bayesdec_gui.files.examples import example_files, examples

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
NAME = "<img src=x onerror=\"document.title='broken'\"></script>"
pytestmark = [pytest.mark.gui, pytest.mark.slow]


@pytest.mark.skipif(BROWSER is None, reason="Chromium is not installed")
def test_a_slider_shows_what_evaluate_gives_on_a_phone_and_offline(tmp_path):
    scenario = replace(examples()["cancer-screening"], title=NAME, classes=["cancer", NAME])
    bd.handout(scenario, path := tmp_path / "handout.html", vary=["prior of cancer", "observed marker"])
    assert path.stat().st_size < 1e6
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=["--disable-background-networking"])
        page, events = browser.new_page(viewport={"width": 360, "height": 740}, offline=True), []
        page.on("pageerror", lambda error: events.append(error.message))
        page.on("request", lambda request: events.append(request.url))
        page.goto(path.as_uri())
        for steps, width in (((0, 3), 360), ((9, 7), 360), ((15, 12), 1300)):
            page.set_viewport_size({"width": width, "height": 740})
            for slider, step in zip(page.locator("input").all(), steps, strict=True):
                expect(slider).to_be_enabled()
                slider.fill(str(step))
            prior, x = map(float, page.locator("output").all_inner_texts())
            wanted = bd.evaluate(replace(scenario, priors=[prior, 1 - prior]), at={"marker": x}).to_dict()
            assert page.inner_text("#verdict").endswith(wanted["observation"]["action"])
            shown = [
                float(each.replace("−", "-"))
                for each in re.findall(r"−?\d+\.?\d*(?:e−\d+)?", page.inner_text("#details"))
            ]
            cuts = [each["at"] for each in wanted["thresholds"]]
            for number in (wanted["observation"]["posteriors"]["cancer"], wanted["performance"]["risk"], *cuts):
                assert pytest.approx(number, rel=6e-4) in shown
            assert f"{cuts[0]:.3f}".rstrip("0") in page.locator("#plots").text_content()
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (page.title(), page.locator("img").count(), events) == (NAME, 0, [path.as_uri()])
        browser.close()


def test_an_unknown_input_is_refused_with_the_list(command, tmp_path):
    code, _, error = command("handout", example_files()[0], "--vary", "prior", "-o", tmp_path / "page.html")
    assert (code, "prior of cancer" in error, (tmp_path / "page.html").exists()) == (2, True, False)


def test_two_sliders_that_would_move_each_other_are_refused(tmp_path):
    with pytest.raises(bd.ScenarioError, match="vary only one"):
        bd.handout(examples()["cancer-screening"], tmp_path / "page.html", vary=["prior of cancer", "prior of healthy"])
