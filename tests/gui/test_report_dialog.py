"""The window asks which sections a report is to have."""

import re


def test_a_report_has_the_ticked_sections_and_not_the_typed_case(open_app, user, tmp_path):
    app, user.path = open_app("marker"), tmp_path / "r.html"
    assert app.scenario.observation == {"marker": 22}
    app.menu("Report")
    for title in ("The rule in detail", "How well it does", "The size of the next study", "All cut-offs"):
        app.press(title)
    app.press("Save…")
    page = user.path.read_text("utf-8")
    assert re.findall('<section id="(.*?)"', page) == ["arithmetic", "inputs", "methods"]
    assert "marker = 22" not in page and "…" not in page
