"""The study's data sets."""

from claimbench import DataSource, Split
from claimbench_reference.dct import CHEMISTRY
from claimbench_studies.data.texts import generated, load_texts


def formulas(seed: int, profile: str, source: DataSource) -> Split:
    """Generated algebra, or the user's own CSV."""
    return load_texts(seed, profile, source)


def chemistry(seed: int, profile: str) -> Split:
    """A second notation, always generated."""
    about = "Generated strings in ten shapes of chemical notation."
    return generated(seed, profile, CHEMISTRY, "chemistry", about)
