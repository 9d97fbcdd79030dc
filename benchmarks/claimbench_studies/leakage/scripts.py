"""Run the lesson's scripts: once under the leak detector, and once a seed for their score.

A script takes its seed as its argument. It leaves its raw examples in ``X``, the rows that it
scored in ``test``, and whether it got each right in ``correct``.
"""

import contextlib
import io
import runpy
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from PIL import Image

import claimbench
from claimbench import Exact, PerExample, Split, stage
from claimbench_studies.leakage.twins import Pair

PAIRS = Path(__file__).with_name("pairs")
IMAGES_TO_CHECK = 3
"""For each class and part. A leak is there or not at any size, so the detector gets few."""


def lesson_pair(name: str) -> Pair:
    return Pair.read(PAIRS / f"{name}.py")


def score(source: str, seed: int, images: Split | None = None) -> PerExample:
    """The script's hits. They are named by example, so that the twins' results pair up."""
    with (
        _laid_out(source, images) as script,
        contextlib.chdir(script.parent),
        contextlib.redirect_stdout(io.StringIO()),
        mock.patch.object(sys, "argv", [script.name, str(seed)]),
    ):
        names = runpy.run_path(str(script))
    return PerExample(names["correct"], of=[names["X"][row] for row in names["test"]])


@stage()
def diagnose(source: str, images: Split | None = None) -> dict[str, object]:
    """What the detector says of the script at seed 0, as a table row."""
    with _laid_out(source, images, IMAGES_TO_CHECK) as script:
        report = claimbench.find_leaks(script, args=["0"], cwd=script.parent)
    found = [
        f"Line {leak.line}, {leak.kind}: {leak.message} {leak.fix}" for leak in report.findings
    ]
    return {
        "findings": Exact(len(found)),
        "runs": Exact(report.runs),
        "decided": report.verdict != "undecided",
        "detector": report.verdict,
        "evidence": " ".join(found) or report.reason or " ".join(report.checked),
    }


@contextlib.contextmanager
def _laid_out(source: str, images: Split | None, per_class: int | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "train.py").resolve()
        script.write_text(source, encoding="utf-8")
        if images is not None:
            write_scenes(images, script.parent, per_class)
        yield script


def write_scenes(data: Split, folder: Path, per_class: int | None = None) -> None:
    """Save a split as ``scenes/<part>/<class>/<number>.png``."""
    parts = {"train": (data.x_train, data.y_train), "test": (data.x_test, data.y_test)}
    for part, (images, labels) in parts.items():
        written = Counter[str]()
        for image, label in zip(images, labels, strict=True):
            if written[label] != per_class:
                path = folder / "scenes" / part / label / f"{written[label]:04}.png"
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.fromarray(image).save(path, compress_level=0)
                written[label] += 1
