"""Labels and ids as people write them, where 1, 1.0, "1" and True are one value."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TRUTH_VALUES = {"true": "1", "false": "0"}


def spell(value: object) -> str:
    """The one spelling of a label, however its spaces and accents are stored.

    >>> [spell(value) for value in (1, 1.0, "1.0", True, "TRUE", " cat ", 0.5)]
    ['1', '1', '1', '1', '1', 'cat', '0.5']
    """
    text = unicodedata.normalize("NFC", " ".join(str(value).split()))
    whole, point, fraction = text.partition(".")
    if point and whole.lstrip("-").isdecimal() and not fraction.strip("0"):
        return whole
    return TRUTH_VALUES.get(text.lower(), text)


def encode(*columns: Any) -> tuple[list[str], list[NDArray[np.int32]]]:
    """The sorted distinct labels of several columns, and each column as indices into them.

    Numbers sort as numbers. A missing value gets the index -1.

    >>> encode([10, 2], ["2.0", None])
    (['2', '10'], [array([1, 0], dtype=int32), array([ 0, -1], dtype=int32)])
    """
    factorised = [pd.factorize(pd.Series(column, copy=False)) for column in columns]
    spellings = [[spell(value) for value in distinct.tolist()] for _, distinct in factorised]
    distinct = {label for spelt in spellings for label in spelt}
    try:
        labels = sorted(distinct, key=lambda label: (float(label), label))
    except ValueError:
        labels = sorted(distinct)
    index = {label: place for place, label in enumerate(labels)}
    # The last entry of each table is where factorize's own -1 leads.
    tables = [np.array([*map(index.__getitem__, spelt), -1], np.int32) for spelt in spellings]
    return labels, [table[codes] for table, (codes, _) in zip(tables, factorised, strict=True)]
