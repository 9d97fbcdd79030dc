"""The files and folders that a suite declares its results to depend on."""

from collections.abc import Iterable
from pathlib import Path

from claimbench.errors import SuiteError


def declared_inputs(
    inputs: Iterable[str | Path] | None, suite_file: Path
) -> list[list[Path]] | None:
    """For each input, the places that it may mean. None if the suite declares nothing.

    Code may open a relative path from the working directory or from the suite's folder, so both
    count.
    """
    if inputs is None:
        return None
    if isinstance(inputs, str | Path):
        raise SuiteError(f"inputs is a list of paths. Write inputs=[{str(inputs)!r}].")
    starts = Path.cwd(), suite_file.parent
    return [
        list(dict.fromkeys(start / Path(path).expanduser() for start in starts)) for path in inputs
    ]
