"""Remake the published JSON Schema: `uv run python docs/schema.py`."""

import json
from pathlib import Path

from bayesdec_gui.files.scenario_file import schema

Path(__file__).with_name("scenario.schema.json").write_text(json.dumps(schema(), indent=1) + "\n")
