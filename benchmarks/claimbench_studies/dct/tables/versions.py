"""§4.5: the article says that "some versions" of scikit-learn empty a list vocabulary."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from claimbench import Exact, Suite, exactly

PROBE = Path(__file__).parents[1] / "list_probe.py"
RECORD = PROBE.with_suffix(".jsonl")
INSTALLED = "installed"


def recorded() -> dict[str, dict[str, Any]]:
    """What the probe printed under each release of scikit-learn, oldest first."""
    lines = map(json.loads, RECORD.read_text(encoding="utf-8").splitlines())
    by_release = {line["scikit-learn"]: line for line in lines}
    return {release: by_release[release] for release in sorted(by_release, key=_major_and_minor)}


def _major_and_minor(release: str) -> list[int]:
    return [int(part) for part in release.split(".")[:2]]


def versions(release: str) -> dict[str, object]:
    """How many tokens the article's faulty call counts in three formulas, with a vocabulary of
    mixed tokens or of single characters, as a list or as a dict. The installed release is run now.
    The other rows are read from list_probe.jsonl, which the same script wrote under each one."""
    if release == INSTALLED:
        line = json.loads(subprocess.check_output([sys.executable, PROBE]))
    else:
        line = recorded()[release]
    return {
        **{f"tokens counted ({name})": Exact(count) for name, count in line["counts"].items()},
        "warnings": Exact(line["warnings"]),
        "run with": f"scikit-learn {line['scikit-learn']}, Python {line['python']}",
    }


def add_to(suite: Suite) -> None:
    releases = list(recorded())
    table = suite.experiment(
        grid={"release": [*releases, INSTALLED]},
        seeds=1,
        title="A list as the vocabulary, in each release of scikit-learn",
    )(versions)
    table.plot()
    suite.claim(
        "dct.vocab-list-zeros",
        "In some versions of scikit-learn, CountVectorizer treats a list as an empty vocabulary "
        f"and returns all zeros (§4.5; tried on {len(releases)} releases from {releases[0]} to "
        f"{releases[-1]}, and the installed one).",
        [cell["tokens counted (mixed, list)"] for cell in table.cells],
        exactly(0),
        anywhere=True,
        refuted_by="every release tried counting tokens from a list",
        note=f"The verdict covers only the releases tried: {', '.join(releases)}, and the "
        "installed one.",
    )
