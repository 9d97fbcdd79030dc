"""Run the lesson's scripts: once under the leak detector, and once a seed for their score.

A script takes its seed as its argument. It leaves its raw examples in ``X``, the rows that it
scored in ``test``, and whether it got each right in ``correct``.
"""

import contextlib
import functools
import io
import runpy
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from PIL import Image

import claimbench
from claimbench import Exact, Need, Origin, PerExample, Split, stage
from claimbench_studies.data.drawn_scenes import drawn_scenes
from claimbench_studies.leakage.twins import Pair

PAIRS = Path(__file__).with_name("pairs")
IMAGES_TO_CHECK = 3
"""For each class and part. A leak is there or not at any size, so the detector gets few."""
LEAKS_FOUND = "leaks found"
DECIDED = Need("The detector reached a verdict on both", "a verdict from the detector")


def lesson_pair(name: str) -> Pair:
    """The pair of that name in ``pairs``."""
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


@functools.cache
@stage()
def diagnose(source: str, on_scenes: bool) -> dict[str, object]:
    """What the detector says of the script at seed 0, as columns of a table.

    It takes seconds, so it is given the same images whatever the seed, and all seeds share it.
    """
    images = None
    if on_scenes:
        drawings = drawn_scenes(2 * IMAGES_TO_CHECK)
        images = drawings.draw(0, IMAGES_TO_CHECK, IMAGES_TO_CHECK, Origin("drawn"))
    with _laid_out(source, images) as script:
        report = claimbench.find_leaks(script, args=["0"], cwd=script.parent)
    lines, leaks = source.splitlines(), report.findings
    messages = [leak.message for leak in leaks] or [report.reason or " ".join(report.checked)]
    return {
        LEAKS_FOUND: Exact(len(leaks)),
        DECIDED.name: report.verdict != "undecided",
        "detector's verdict": report.verdict,
        "line": "; ".join(f"{leak.line}: {lines[leak.line - 1].strip()}" for leak in leaks),
        "its evidence": " ".join(messages),
    }


@contextlib.contextmanager
def _laid_out(source: str, images: Split | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "train.py").resolve()
        script.write_text(source, encoding="utf-8")
        if images is not None:
            write_scenes(images, script.parent)
        yield script


def write_scenes(data: Split, folder: Path) -> None:
    """Save a split as ``scenes/<part>/<class>/<number>.png``."""
    parts = {"train": (data.x_train, data.y_train), "test": (data.x_test, data.y_test)}
    for part, (images, labels) in parts.items():
        for number, (image, label) in enumerate(zip(images, labels, strict=True)):
            path = folder / "scenes" / part / label / f"{number:04}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(path, compress_level=0)
