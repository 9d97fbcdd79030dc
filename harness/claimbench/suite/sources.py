"""Where in the user's source a declaration was made."""

import sys
from pathlib import Path


def calling_file() -> Path:
    """The file whose code called the caller."""
    return Path(sys._getframe(2).f_code.co_filename).resolve()


def calling_place() -> str:
    """The same, with its line, for messages."""
    frame = sys._getframe(2)
    return f"{Path(frame.f_code.co_filename).name}, line {frame.f_lineno}"
