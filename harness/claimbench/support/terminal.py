"""Printing in which users' text stays text."""

import re
import sys
from typing import TextIO

# Control characters could move the cursor or retitle the window; the others reorder a line.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Show such characters as escapes.

    >>> print(printable("\\x1b[2Jclear"))
    \\x1b[2Jclear
    """
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def say(value: object, end: str = "\n") -> None:
    _write(f"{value}{end}", sys.stdout)


def complain(value: object) -> None:
    _write(f"{value}\n", sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    # A pipe on Windows is in a code page that lacks most characters.
    encoding = stream.encoding or "utf-8"
    stream.write(printable(text).encode(encoding, "backslashreplace").decode(encoding))
