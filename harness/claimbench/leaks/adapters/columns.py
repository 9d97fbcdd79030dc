"""What kind of thing a column holds, judged by its values."""

import re
from typing import Any

import numpy as np
import pandas as pd

MOST_LEVELS = 20
WORD = re.compile(r"(?<!\S)[^\W\d]\w|[\u3040-\u9fff]")
DATE = re.compile(
    r"\s*(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ,]+\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4})([ T]\d.*)?\s*"
)
FILE_NAME = re.compile(r"\w\.[a-zA-Z]{3,4}$")
IDENTIFIER = re.compile(r"(?i:(^|[_ .])(id|idx|index|key)$)|[a-z]I[Dd]$|^Unnamed|^$")
ENTITY = re.compile(
    r"(?i:(^.?|[_ .])id$|^(patient|subject|user|customer|speaker).?(id|no)?$)|[a-z]I[Dd]$"
)
LEAST_ENTITIES = 8


def level_count(column: pd.Series) -> float:
    try:
        return int(column.nunique())
    except TypeError:  # lists or arrays in cells
        return np.inf


def levels_of(values: Any) -> frozenset[object]:
    """The distinct values, in a form that is the same however the file was parsed."""
    distinct = pd.Series(values).dropna().unique()
    return frozenset(map(canonical, distinct))


def canonical(cell: Any) -> object:
    """A cell as any reader would give it: a number to five digits, bare text, or None."""
    try:
        number = float(cell)
    except (TypeError, ValueError, OverflowError):
        return cell.strip() if isinstance(cell, str) else None
    if not np.isfinite(number):
        return None
    return number if number.is_integer() else float(f"{np.float32(number):.5g}")


def _texts(column: pd.Series) -> list[str]:
    if column.dtype.kind != "O":
        return []
    return [cell for cell in column.dropna().iloc[:200] if isinstance(cell, str)]


def is_text(column: pd.Series) -> bool:
    """Whether a column holds words, as opposed to names of categories, paths or dates."""
    if not (texts := _texts(column)):
        return False
    words = np.mean([len(WORD.findall(text)) for text in texts])
    is_varied = len(set(texts)) > len(texts) / 2
    return bool(words >= (1.5 if is_varied else 3.5))


def is_date(column: pd.Series) -> bool:
    texts = _texts(column)
    is_written = bool(texts) and np.mean([bool(DATE.fullmatch(text)) for text in texts]) > 0.9
    return column.dtype.kind in "mM" or bool(is_written)


def is_file_name(column: pd.Series) -> bool:
    texts = _texts(column)
    return bool(texts) and all(FILE_NAME.search(text) for text in texts)


def is_coded(column: pd.Series) -> bool:
    """Whether it holds a few whole numbers, which may well stand for categories."""
    if column.dtype.kind not in "biuf" or not 1 < column.nunique() <= MOST_LEVELS:
        return False
    return bool((column.dropna().astype(float) % 1 == 0).all())


def is_counter(column: pd.Series) -> bool:
    """Whether it only numbers the rows."""
    if column.dtype.kind not in "iuf":
        return False
    return bool((np.diff(np.sort(column.to_numpy(float, na_value=np.nan))) == 1).all())


def is_identifier(column: pd.Series) -> bool:
    """Whether it says which thing a row is about, and nothing of what the thing is like."""
    levels = level_count(column)
    if IDENTIFIER.search(str(column.name)) and MOST_LEVELS < levels < np.inf:
        return True
    if column.dtype.kind in "biuf":
        return is_counter(column)
    return len(column) / 2 < levels < np.inf and not is_text(column)


def names_an_entity(column: pd.Series) -> bool:
    """Whether it names the patient, the user or the like, of whom there may be several rows."""
    is_named = ENTITY.search(str(column.name))
    return (
        bool(is_named) and LEAST_ENTITIES <= level_count(column) < np.inf and not is_counter(column)
    )
