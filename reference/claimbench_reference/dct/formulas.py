"""Random formulas. A formula's class is the template that it was filled in from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MOST_FORMULAS = 100_000
LETTERS = "abcmnptxyz"
ELEMENTS = ("H", "C", "N", "O", "F", "P", "S", "K", "Na", "Mg", "Al", "Cl", "Ca", "Fe", "Cu", "Zn")


@dataclass(frozen=True)
class Notation:
    """Templates in which A, B and C stand for numbers, and u and v for symbols."""

    templates: tuple[str, ...]
    fill: Callable[[np.random.Generator], Sequence[object]]
    """Draws A, B, C, u and v."""


def _algebra(rng: np.random.Generator) -> Sequence[object]:
    numbers = rng.integers(1, 100, 3).tolist()
    numbers[rng.integers(3)] = rng.integers(*((1000, 10_000) if rng.random() < 0.8 else (100, 160)))
    return [*numbers, *(LETTERS[index] for index in rng.permutation(len(LETTERS))[:2])]


def _chemistry(rng: np.random.Generator) -> Sequence[object]:
    numbers = rng.integers(2, 13, 3).tolist()
    return [*numbers, *(ELEMENTS[index] for index in rng.permutation(len(ELEMENTS))[:2])]


ALGEBRA = Notation(
    (
        "Au + B/v = C",
        "uA + v/B = C",
        "u^A + Bv = C",
        "A^u + Bv = C",
        "Au - B = C/v",
        "A/u - B = Cv",
        "Au*v - B < C",
        "Au*v - B > C",
        "Au^B - v = C",
        "Au + B*v = C",
    ),
    _algebra,
)
"""Three pairs of these templates use the same tokens, so a bag of words can get at most 70%."""

CHEMISTRY = Notation(
    (
        "uAvBOC",
        "AuBvOC",
        "uA(vOB)C",
        "(uOA)BvC",
        "uAvB.CH2O",
        "[uAvB]C+",
        "[uAvB]C-",
        "Au + BvC",
        "uA + BvC",
        "uA -> BvC",
    ),
    _chemistry,
)
"""The shapes of chemical formulas. Most are not real compounds."""


def generate(
    count: int,
    rng: np.random.Generator,
    notation: Notation = ALGEBRA,
) -> tuple[list[str], NDArray[np.int64]]:
    """``count`` distinct formulas and their classes, which take turns.

    Parameters
    ----------
    count : int
        At most 100,000.
    rng : numpy.random.Generator
    notation : Notation, default ALGEBRA

    Examples
    --------
    >>> texts, classes = generate(3, np.random.default_rng(0))
    >>> classes.tolist(), "^" in texts[2]
    ([0, 1, 2], True)
    """
    if count > MOST_FORMULAS:
        raise ValueError(f"At most {MOST_FORMULAS:,} formulas can be generated, not {count:,}.")
    classes = np.arange(count) % len(notation.templates)
    texts: dict[str, None] = {}
    while len(texts) < count:
        slots = dict(zip(map(ord, "ABCuv"), map(str, notation.fill(rng)), strict=True))
        texts.setdefault(notation.templates[classes[len(texts)]].translate(slots))
    return list(texts), classes
