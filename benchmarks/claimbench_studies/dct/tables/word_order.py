"""§7: the article says that character 2- or 3-grams tell "3x" from "x3" better than the bag."""

import dataclasses
import re

import numpy as np
from numpy.typing import NDArray

from claimbench import Dataset, Split, Suite
from claimbench_studies.dct.inputs import Texts
from claimbench_studies.dct.pipeline import FEW_SEEDS, HELPS, Variant, classify
from claimbench_studies.needs import REAL_SCALE

NUMBER_BESIDE_LETTER = re.compile(r"(\d+)([^\W\d])|([^\W\d])(\d+)")


def swap_half(texts: Texts, rng: np.random.Generator) -> tuple[list[str], NDArray[np.int64]]:
    """Swap the first number and letter that touch in about half of ``texts``, and say in which."""
    changed = [
        NUMBER_BESIDE_LETTER.sub(r"\2\1\4\3", text, count=1) if rng.random() < 0.5 else text
        for text in texts
    ]
    return changed, np.not_equal(changed, texts).astype(np.int64)


def word_order(data: Split, seed: int, profile: str, bag: str) -> dict[str, object]:
    """In a random half of the formulas, a number and the letter beside it change places, as from 3x
    to x3. A model of the bag alone must say in which. The templates' classes play no part."""
    rng = np.random.default_rng(seed)
    (x_train, y_train), (x_val, y_val), (x_test, y_test) = (
        swap_half(texts, rng) for texts in (data.x_train, data.x_val, data.x_test)
    )
    swapped = dataclasses.replace(
        data,
        x_train=x_train,
        y_train=y_train,
        x_val=x_val,
        y_val=y_val,
        x_test=x_test,
        y_test=y_test,
    )
    return {"accuracy": classify(swapped, Variant("words", bag=bag), seed, profile).correct}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"bag": ["counts", "2-grams", "3-grams"]},
        seeds=FEW_SEEDS,
        id="word-order",
        title="Telling 3x from x3",
    )(word_order)
    table.plot("accuracy")

    counts, *ngrams = (cell["accuracy"] for cell in table.cells)
    suite.claim(
        "dct.ngram-better",
        "On short formulas, character 2-grams and 3-grams each tell 3x from x3 better than the bag "
        "of words does (§7).",
        [accuracy - counts for accuracy in ngrams],
        HELPS,
        needs=[REAL_SCALE],  # not convergence: the bag has nothing to converge to
        refuted_by="no gain from one of them on unseen formulas, with a point ruled out",
        note="A swap leaves the bag as it was, so the bag can only guess. The test is whether the "
        "thousands of rare n-grams teach a model enough to do better on new formulas.",
    )
