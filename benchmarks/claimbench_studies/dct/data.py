"""The study's data sets."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from claimbench import DataSource, Split
from claimbench_reference.dct import ALGEBRA, CHEMISTRY, Notation
from claimbench_reference.dct.formulas import LETTERS
from claimbench_studies.data.texts import generated, load_texts
from claimbench_studies.dct.pipeline import FEW_TESTS


def formulas(seed: int, profile: str, source: DataSource) -> Split:
    """Generated algebra, or the user's own CSV."""
    return load_texts(seed, profile, source)


def fewer_formulas(seed: int, profile: str, source: DataSource) -> Split:
    """The same, with a smaller test set."""
    split = with_few_tests(load_texts(seed, profile, source))
    assert split.origin
    about = f"The same texts as {split.origin.name}, with a smaller test set."
    name = f"{split.origin.name}, fewer tests"
    origin = dataclasses.replace(split.origin, name=name, about=about)
    return dataclasses.replace(split, origin=origin)


def chemistry(seed: int, profile: str) -> Split:
    """A second notation, always generated."""
    about = "Generated strings in ten shapes of chemical notation."
    return with_few_tests(generated(seed, profile, CHEMISTRY, "chemistry", about))


def uneven_formulas(seed: int, profile: str) -> Split:
    """Algebra whose lengths differ widely, always generated."""
    about = (
        "The ten templates without their spaces, and with numbers of 1 to 4 digits: formulas of 8, "
        "11, 14 and 17 characters, about equally often."
    )
    templates = tuple(template.replace(" ", "") for template in ALGEBRA.templates)
    return generated(seed, profile, Notation(templates, _fill_unevenly), "uneven formulas", about)


def _fill_unevenly(rng: np.random.Generator) -> Sequence[object]:
    digits = int(rng.integers(1, 5))
    numbers = rng.integers(10 ** (digits - 1), 10**digits, 3).tolist()
    return [*numbers, *(LETTERS[index] for index in rng.permutation(len(LETTERS))[:2])]


def with_few_tests(data: Split) -> Split:
    """The split ``data``, with only its first `FEW_TESTS` test texts."""
    texts, labels = data.x_test[:FEW_TESTS], data.y_test[:FEW_TESTS]
    return dataclasses.replace(data, x_test=texts, y_test=labels, test_ids=texts)
