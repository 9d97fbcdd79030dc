"""The files and folders that a suite declares its results to depend on."""

from collections.abc import Iterable
from pathlib import Path

from claimbench.errors import SuiteError


def declared_inputs(inputs: Iterable[str | Path] | None, suite_file: Path) -> list[Path] | None:
    if isinstance(inputs, str | Path):
        raise SuiteError(f"inputs is a list of paths. Write inputs=[{str(inputs)!r}].")
    return None if inputs is None else [Path(path) for path in inputs]
