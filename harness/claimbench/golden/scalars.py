"""Single values in JSON's types. One that JSON lacks becomes tagged text: ``<time> 2020-01-01``."""

import datetime
import enum
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

TAGGED = re.compile(r"<\w+> ")
TAGS = {
    bytes | bytearray: "bytes",
    Decimal | Fraction: "number",
    datetime.time: "clock",
    pd.Interval: "interval",
    pd.Period: "period",
    np.dtype | pd.api.extensions.ExtensionDtype: "dtype",
    UUID: "uuid",
}
SCALAR_TYPES = (
    *(type(None), type(pd.NA), str, int, float, np.bool_, np.number, enum.Enum, PurePath),
    *(datetime.date, datetime.timedelta, np.datetime64),
    *TAGS,
)


def as_json_scalar(value: Any) -> str | int | float | None:
    """Restate ``value``, one of `SCALAR_TYPES`. A time is the same in any unit and any library.

    >>> as_json_scalar(np.datetime64("2020-01-01T12:30", "ns"))
    '<time> 2020-01-01T12:30'
    >>> as_json_scalar(datetime.timedelta(minutes=1, milliseconds=500))
    '<duration> 60.5 s'
    """
    if isinstance(value, enum.Enum):
        return as_json_scalar(value.value) if isinstance(value, str | int) else f"<enum> {value}"
    if isinstance(value, str):
        return f"<text> {value}" if TAGGED.match(value) else str(value)
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, datetime.date | np.datetime64):
        return _time(value)
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return _duration(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, float | np.floating):
        return float(value)
    if isinstance(value, PurePath):
        return f"<path> {value.as_posix()}"
    tag = next(tag for kinds, tag in TAGS.items() if isinstance(value, kinds))
    return f"<{tag}> {bytes(value) if tag == 'bytes' else value!s}"


def _time(value: Any) -> str | None:
    offset = ""
    if isinstance(value, datetime.datetime):
        offset, value = value.strftime("%z"), pd.Timestamp(value.replace(tzinfo=None)).asm8
    time = np.datetime64(value) + np.timedelta64(0, "D")  # a month or a year is its first day
    if np.isnat(time):
        return None
    return f"<time> {np.datetime_as_string(time, unit='auto')} {offset}".rstrip()


def _duration(value: Any) -> str | None:
    duration = value.asm8 if isinstance(value, pd.Timedelta) else np.timedelta64(value)
    if np.isnat(duration):
        return None
    unit, _ = np.datetime_data(duration.dtype)
    if unit in ("Y", "M"):  # which have no fixed length
        return f"<duration> {duration.astype('timedelta64[M]')}"
    nanoseconds_each = int(np.ones((), duration.dtype) // np.timedelta64(1, "ns"))
    seconds = Decimal(int(duration.astype(np.int64)) * nanoseconds_each).scaleb(-9)
    return f"<duration> {seconds.normalize():f} s"
