"""The suite, under its former name."""

from claimbench_studies.dct import suite

__all__ = ["suite"]
