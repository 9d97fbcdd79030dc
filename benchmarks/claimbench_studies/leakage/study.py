"""The entry point until pyproject.toml names the package."""

from claimbench_studies.leakage import suite as suite
