"""Plotting libraries. They feed no model, and often take most of a notebook's time."""

from claimbench.leaks.runtime.calls import Call

PACKAGES = {"matplotlib", "mpl_toolkits", "seaborn", "plotly", "missingno"}
RENDERS = {"show", "savefig", "tight_layout"}


def can_be_skipped(call: Call) -> bool:
    """Whether a plotting call is slow, and later calls are unlikely to need what it draws."""
    if call.site.use != "discarded":
        return False
    return call.name in RENDERS or call.package in ("seaborn", "pandas")
