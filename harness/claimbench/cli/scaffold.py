"""What ``claimbench init`` writes."""

from importlib.resources import files
from pathlib import Path

from claimbench.errors import ClaimbenchError

SUITE_FILE = "model_suite.py"
TEMPLATES = {SUITE_FILE: "suite.py.txt", ".github/workflows/claimbench.yml": "workflow.yml"}


def write_starter(folder: Path) -> list[Path]:
    """Write a suite and a CI job, or nothing if either is already there."""
    targets = {folder / name: template for name, template in TEMPLATES.items()}
    if existing := [str(path) for path in targets if path.exists()]:
        raise ClaimbenchError(f"Nothing was written, to keep your {' and '.join(existing)}.")
    for path, template in targets.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((files("claimbench") / "templates" / template).read_bytes())
    return list(targets)
