"""Text for `dct`: generated formulas, or the user's CSV of ``text,label``."""

import math
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from claimbench import DataError, DataSource, Origin, Split
from claimbench.support.tables import read_table
from claimbench_reference.dct.formulas import ALGEBRA, Notation, generate
from claimbench_reference.dct.rendering import lay_out
from claimbench_studies.data.known import own_data
from claimbench_studies.needs import REAL_SCALE

FULL_SIZES, QUICK_SIZES = (3000, 500, 10_000), (1000, 100, 500)
"""How many texts are for training, validation and testing."""
SMALL_FILE_SHARES = (2 / 3, 1 / 9)
"""The most of a user's file that goes to training and to validation. The rest is for testing."""
LEAST_PER_CLASS = 5
MOST_BYTES = 20_000_000

FORMULAS = (
    "Formulas generated from ten templates, with no string in two parts of a split. They are a "
    "proxy: the article's data is unpublished and its classes are undefined."
)


def load_texts(seed: int, profile: str, source: DataSource) -> Split:
    """Training, validation and test texts: the user's own, or else generated formulas.

    Parameters
    ----------
    seed
        Chooses or generates the texts.
    profile
        "quick" takes fewer.
    source
        The user's CSV, if there is one.
    """
    path = own_data(source)
    if path is None:
        return generated(seed, profile, ALGEBRA, "formulas", FORMULAS)
    texts, labels = read_csv(path)
    rng = np.random.default_rng(seed)
    # Spread each class evenly along the order, so that every slice of it is stratified.
    positions = np.empty(len(labels))
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        positions[rows] = (np.arange(len(rows)) + rng.random()) / len(rows)
    order = np.argsort(positions, kind="stable")
    *most, test_size = _sizes(profile)
    available = [math.ceil(share * len(labels)) for share in SMALL_FILE_SHARES]
    sizes = [*map(min, most, available), test_size]
    origin = Origin(path.stem, "Your own text.")
    return _divide([texts[row] for row in order], labels[order], sizes, origin)


def generated(seed: int, profile: str, notation: Notation, name: str, about: str) -> Split:
    """A split of generated formulas.

    Parameters
    ----------
    seed, profile
        As for `load_texts`.
    notation
        The kind of formula.
    name, about
        What the report says of the data.
    """
    sizes = _sizes(profile)
    texts, labels = generate(sum(sizes), np.random.default_rng(seed), notation)
    provides = frozenset([REAL_SCALE.name] if sizes == FULL_SIZES else [])
    return _divide(texts, labels, list(sizes), Origin(name, about, provides))


def _sizes(profile: str) -> tuple[int, int, int]:
    return QUICK_SIZES if profile == "quick" else FULL_SIZES


def _divide(texts: list[str], labels: NDArray[np.int64], sizes: list[int], origin: Origin) -> Split:
    train_end, val_end, test_end = np.cumsum(sizes).tolist()
    train, val, test = slice(train_end), slice(train_end, val_end), slice(val_end, test_end)
    return Split(
        texts[train],
        texts[test],
        labels[train],
        labels[test],
        x_val=texts[val],
        y_val=labels[val],
        test_ids=texts[test],
        origin=origin,
    )


def read_csv(path: Path) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct texts at ``path`` and their classes, sorted to be free of the rows' order."""
    labelled: dict[str, str] = {}
    first_lines: dict[str, int] = {}
    for line, text, label in _records(path):
        first_lines.setdefault(label, line)
        try:
            if labelled.setdefault(text, label) != label:
                raise ValueError(f"{text!r} is labelled both {labelled[text]!r} and {label!r}.")
            lay_out(text)
        except ValueError as error:
            raise DataError(f"{path}, line {line}: {error}") from error
    counts = Counter(labelled.values())
    if len(counts) < 2 or len(labelled) < 20:
        raise DataError(f"{path} needs at least 20 distinct texts and 2 labels.")
    rarest, count = counts.most_common()[-1]
    if count < LEAST_PER_CLASS:
        raise DataError(
            f"{path}, line {first_lines[rarest]}: label {rarest!r} has {count} texts, "
            f"and needs {LEAST_PER_CLASS}."
        )
    texts = sorted(labelled)
    return texts, np.unique([labelled[text] for text in texts], return_inverse=True)[1]


def _records(path: Path) -> list[tuple[int, str, str]]:
    """Line numbers, texts and labels."""
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise DataError(
            f"{path} must be a CSV file of text,label, of at most {MOST_BYTES:,} bytes."
        )
    table = read_table(path, ["text", "label"], as_text=True)
    # An accent may be stored apart from its letter, and is still the same text.
    texts, labels = (
        table.column(name).astype(str).str.normalize("NFC") for name in ("text", "label")
    )
    return list(zip(table.frame.index, texts, labels, strict=True))
