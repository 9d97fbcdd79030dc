"""The pairs found, for a program, a terminal and the eye."""

import io
import json
import math
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from PIL import Image, ImageDraw

from claimbench.duplicates.search import Duplicates
from claimbench.images import open_image, read_files
from claimbench.images.files import HIDDEN
from claimbench.support.files import write_atomically

KINDS_SHOWN = 5
SHEET_PAIRS, SHEET_COLUMNS = 100, 5
TILE, GAP, LINE, NAME_CHARACTERS = 128, 16, 13, 40


def as_json(found: Duplicates) -> str:
    """The pairs that were ``found``, and the count of skipped files if there are any."""
    pairs = [{"test": pair.test, "train": pair.train, "score": pair.score} for pair in found.pairs]
    return json.dumps({"pairs": pairs} | ({"skipped": len(found.skipped)} if found.skipped else {}))


def as_text(found: Duplicates) -> str:
    """The pairs that were ``found``, their count, and what was skipped."""
    lines = [f"{'':>5}  score   evidence  test -> train"] if found.pairs else []
    lines += [
        f"{number:>5}  {pair.score:.4f}  {pair.evidence:.4f}    "
        f"{_printable(pair.test)} -> {_printable(pair.train)}"
        for number, pair in enumerate(found.pairs, 1)
    ]
    return "\n".join([*lines, _summary(found), *_skipped(found)])


def write_contact_sheet(found: Duplicates, path: Path) -> None:
    """Draw the first pairs ``found`` as a PNG at ``path``, numbered as in the text."""
    pairs = found.pairs[:SHEET_PAIRS]
    tests = _tiles(found.test, {pair.test for pair in pairs})
    trains = _tiles(found.train, {pair.train for pair in pairs})
    width, height, top = 2 * TILE + 2 + GAP, TILE + 3 * LINE + GAP, LINE + 2 * GAP
    rows = math.ceil(len(pairs) / SHEET_COLUMNS)
    sheet = Image.new("RGB", (GAP + SHEET_COLUMNS * width, top + rows * height), "gainsboro")
    draw = ImageDraw.Draw(sheet)
    draw.text((GAP, GAP), f"{_summary(found)} Left: test. Right: training.", "black")
    for index, pair in enumerate(pairs):
        row, column = divmod(index, SHEET_COLUMNS)
        x, y = GAP + column * width, top + row * height
        sheet.paste(tests[pair.test], (x, y))
        sheet.paste(trains[pair.train], (x + TILE + 2, y))
        caption = [f"{index + 1}: score {pair.score:.2f}, evidence {pair.evidence:.2f}"]
        caption += [_printable(name)[-NAME_CHARACTERS:] for name in (pair.test, pair.train)]
        for line, text in enumerate(caption):
            draw.text((x, y + TILE + line * LINE), text, "black")
    content = io.BytesIO()
    sheet.save(content, "PNG")
    write_atomically(path, content.getvalue())


def _summary(found: Duplicates) -> str:
    return (
        f"Test images with a copy among the {found.train_count:,} training images: "
        f"{len(found.repeated):,} of {found.test_count:,}."
    )


def _skipped(found: Duplicates) -> list[str]:
    if not found.skipped:
        return []
    kinds = Counter(
        "hidden" if file.name.startswith(HIDDEN) else file.suffix.lower() or "with no suffix"
        for file in found.skipped
    )
    counts = [f"{count:,} {_printable(kind)}" for kind, count in kinds.most_common(KINDS_SHOWN)]
    lines = [f"Files skipped: {len(found.skipped):,} ({', '.join(counts)})."]
    if unsearched := found.unsearched:
        lines.append(
            f"{len(unsearched):,} of them may hold a copy, such as "
            f"{_printable(str(unsearched[0]))}. Convert, unpack or remove them."
        )
    return lines


def _tiles(path: Path, names: Collection[str]) -> dict[str, Image.Image]:
    tiles = {}
    for name, content in read_files(path, lambda name: str(name) in names) if names else ():
        image = open_image(path / name, content, enough=TILE)
        longest = max(image.size)
        size = [max(1, side * TILE // longest) for side in image.size]
        tiles[str(name)] = image.resize(size)
    return tiles


def _printable(name: str) -> str:
    """A file's name may hold terminal escapes, or bytes that are not text."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)
