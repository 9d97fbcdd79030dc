"""What the analysis has found, before it is put in terms of files and lines."""

from dataclasses import dataclass

from claimbench.leaks.report import LeakKind, NoteKind


@dataclass(frozen=True)
class Evidence:
    """A leak, at the site where it is made."""

    kind: LeakKind
    site: int
    message: str


@dataclass(frozen=True)
class Remark:
    """Something for a reviewer to know, which leaves the verdict alone."""

    kind: NoteKind
    site: int
    message: str


class Undecided(Exception):
    """A test set could not be checked. The message says where and why, and what to do next."""
