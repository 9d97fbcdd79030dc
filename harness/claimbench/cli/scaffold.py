"""What ``claimbench init`` writes."""

import sys
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from claimbench.errors import ClaimbenchError
from claimbench.support.files import write_together

SUITE_FILE = "model_suite.py"
TEMPLATES = {SUITE_FILE: "suite.py.txt", ".github/workflows/claimbench.yml": "workflow.yml"}


def write_starter(folder: Path) -> list[Path]:
    """Write a suite and a CI job, or nothing if either is already there."""
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    templates = files("claimbench") / "templates"
    texts = {
        folder / name: (templates / template).read_text("utf-8").replace("PYTHON_VERSION", version)
        for name, template in TEMPLATES.items()
    }
    _write_new(texts)
    return list(texts)


def write_table_suite(folder: Path, write_up: Path, under: str | None) -> str:
    """Write a suite for a table of results in ``write_up``, and say where that table is."""
    from claimbench.verify.starter import draft_suite

    draft = draft_suite(write_up, under, folder)
    _write_new({folder / SUITE_FILE: draft.source})
    return draft.place


def _write_new(texts: Mapping[Path, str]) -> None:
    if existing := [str(path) for path in texts if path.exists()]:
        raise ClaimbenchError(f"Nothing was written, to keep your {' and '.join(existing)}.")
    write_together({path: text.encode() for path, text in texts.items()})
