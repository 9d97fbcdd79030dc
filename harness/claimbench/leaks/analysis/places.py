"""Sites, in the user's terms: a file, a cell and a line."""

import re
from dataclasses import dataclass
from pathlib import Path

from claimbench.leaks.runtime.scripts import Script
from claimbench.leaks.tracking.trace import Crash, Trace

ACCEPTS = re.compile(rb"#\s*claimbench:\s*accept\b")


@dataclass(frozen=True)
class Places:
    """Looks up the sites of one script."""

    script: Script
    trace: Trace

    def locate(self, site: int) -> tuple[str, int | None, int]:
        """The file, the cell if any, and the line."""
        known = self.trace.sites[site]
        return known.file, *self._cell_and_line(known.file, known.line)

    def name(self, site: int) -> str:
        return self._name(self.trace.sites[site].file, self.trace.sites[site].line)

    def describe(self, crash: Crash) -> str:
        """The end of a sentence that starts "The script failed"."""
        place = f" at {self._name(crash.file, crash.line)}" if crash.file else ""
        return f"{place}: {crash.error:.500}"

    def is_accepted(self, site: int) -> bool:
        """Whether the site's line has the comment that accepts a finding."""
        known = self.trace.sites[site]
        is_script = known.file == str(self.script.path)
        try:
            source = self.script.source if is_script else Path(known.file).read_bytes()
        except FileNotFoundError:  # a module that the script wrote for itself
            return False
        return any(map(ACCEPTS.search, source.splitlines()[known.line - 1 : known.line]))

    def _cell_and_line(self, file: str, line: int) -> tuple[int | None, int]:
        return self.script.locate(line) if file == str(self.script.path) else (None, line)

    def _name(self, file: str, line: int) -> str:
        cell, line = self._cell_and_line(file, line)
        return f"cell {cell}, line {line}" if cell else f"{Path(file).name}:{line}"
