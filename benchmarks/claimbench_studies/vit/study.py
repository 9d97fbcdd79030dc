"""The entry point's old name."""

from claimbench_studies.vit import suite

__all__ = ["suite"]
