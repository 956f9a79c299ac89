"""Parts a scenario's notes into what any reader needs, and what only makes sense in the window."""

from bayesdec_gui.model.scenario import Scenario

_FOR_THE_WINDOW = "Try:"


def notes_for_pages(scenario: Scenario) -> list[str]:
    """Return the lines of the notes that an exported page shows. From “Try:” to the end of its line is left out."""
    lines = (line.partition(_FOR_THE_WINDOW)[0].strip() for line in scenario.notes.splitlines())
    return [line for line in lines if line]
