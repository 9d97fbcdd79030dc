"""The suite, under its former name."""

from claimbench_studies.bovw import suite

__all__ = ["suite"]
