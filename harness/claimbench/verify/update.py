"""Write measured values in place of a write-up's numbers, and change no other byte."""

import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from claimbench.errors import ClaimbenchError
from claimbench.report.hypotheses import measure_quantity, printed_scale
from claimbench.running.results import Results
from claimbench.suite.writeup.document import Document
from claimbench.suite.writeup.printed import Printed
from claimbench.support.files import write_together


@dataclass(frozen=True, order=True)
class Edit:
    """A number to replace, by its position in a document's source."""

    start: int
    end: int
    old: str
    new: str
    document: Document = field(compare=False)

    def __str__(self) -> str:
        place = self.document.place(self.document.line_at(self.start))
        return f"{'rewritten':<12} {place}: {self.old} is now {self.new}"


def edits_for(printed: Printed, results: Results) -> list[Edit]:
    """The edits that make a figure the mean of the runs, and its ± their standard deviation.

    If the runs do not vary, a ± must mean something else, and it is left as it is.
    """
    estimate = measure_quantity(printed.quantity, results)
    scale = printed_scale(printed, estimate, results)
    values = [(printed.figure.numeral, estimate.mean)]
    if printed.figure.spread and (deviation := results.deviation(printed.quantity)):
        values.append((printed.figure.spread, deviation))
    passage = printed.passage
    return [
        Edit(*passage.locate(numeral), numeral.text, new, passage.document)
        for numeral, value in values
        if (new := numeral.restyle(value / scale)) != numeral.text
    ]


def apply_edits(edits: Iterable[Edit]) -> list[Edit]:
    """Make all the edits or none, and return them in order, each once."""
    by_file: dict[Path, set[Edit]] = {}
    for edit in edits:
        by_file.setdefault(edit.document.path, set()).add(edit)
    ordered = {path: sorted(unique) for path, unique in by_file.items()}
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in ordered}
    write_together({path: _edited(file_edits) for path, file_edits in ordered.items()})
    for path, mode in modes.items():
        path.chmod(mode)
    return [edit for file_edits in ordered.values() for edit in file_edits]


def _edited(edits: list[Edit]) -> bytes:
    document = edits[0].document
    current = document.path.read_bytes()
    if any(edit.document.content != current for edit in edits):
        raise ClaimbenchError(
            f"{document.name} has changed since the suite read it, so nothing was rewritten."
        )
    pieces, position = [], 0
    for edit in edits:
        if edit.start < position:
            place = document.place(document.line_at(edit.start))
            raise ClaimbenchError(f"{place}: {edit.old} is bound to quantities that disagree.")
        pieces += [document.source[position : edit.start], edit.new]
        position = edit.end
    return "".join([*pieces, document.source[position:]]).encode("utf-8", "surrogateescape")
