"""Where two snapshots differ. The tolerance is for floats alone: all else must be equal."""

import difflib
import json
import math
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from claimbench.golden.pieces import Piece
from claimbench.support.arrays import MOST_SHOWN, array_differences

MOST_DIFF_LINES = 20
MOST_CHARACTERS = 80


def differences(
    expected: Mapping[str, Piece], actual: Mapping[str, Piece], rtol: float, atol: float
) -> list[str]:
    """Lines that say where two snapshots differ. Empty if they match.

    Parameters
    ----------
    expected, actual
        The pieces of the golden file, and those of today's output.
    rtol, atol
        Floats match if ``|actual - expected| <= atol + rtol * |expected|``.
    """
    lines = [f"{name}: no longer returned" for name in expected if name not in actual]
    for name, new in actual.items():
        old = expected.get(name)
        if old is None:
            lines.append(f"{name}: not in the golden file")
        elif (old.kind, old.shape) != (new.kind, new.shape):
            lines.append(f"{name}: was {old.kind} {old.shape}, is {new.kind} {new.shape}")
        elif old.lines == new.lines:
            continue
        elif new.kind == "floats":
            lines += array_differences(name, old.array(), new.array(), rtol, atol)
        elif new.kind == "integers":
            lines += array_differences(name, old.array(), new.array(), rtol=0, atol=0)
        elif new.kind == "values":
            lines += _value_differences(name, old.values(), new.values(), rtol, atol)
        else:
            diff = difflib.unified_diff(old.lines, new.lines, "golden", "now", n=1, lineterm="")
            lines.append(f"{name}: the text differs")
            lines += [f"  {line}" for line in islice(diff, MOST_DIFF_LINES)]
    return lines


def _value_differences(
    name: str, expected: Any, actual: Any, rtol: float, atol: float
) -> list[str]:
    def compare(old: Any, new: Any, place: str) -> Iterator[str]:
        if isinstance(old, dict) and isinstance(new, dict):
            for key in old | new:
                if key in old and key in new:
                    yield from compare(old[key], new[key], f"{place}.{key}")
                else:
                    change = "no longer returned" if key in old else "not in the golden file"
                    yield f"  at {place}.{key}: {change}"
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from compare(*pair, f"{place}[{index}]")
        elif not _equal(old, new, rtol, atol):
            yield f"  at {place or 'the top'}: expected {_shown(old)}, got {_shown(new)}"

    found = list(compare(expected, actual, ""))
    count = "1 value differs" if len(found) == 1 else f"{len(found)} values differ"
    return [f"{name}: {count}", *found[:MOST_SHOWN]] if found else []


def _equal(old: Any, new: Any, rtol: float, atol: float) -> bool:
    if isinstance(old, float) != isinstance(new, float):
        return False
    if not isinstance(old, float):
        return bool(old == new)
    if not math.isfinite(old):
        return bool(old == new) or (math.isnan(old) and math.isnan(new))
    return bool(abs(new - old) <= atol + rtol * abs(old))


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}..."
