"""Count verdicts, keeping apart those that a bare count would flatter or hide."""

from collections import Counter
from collections.abc import Iterable

from claimbench.report.verdicts import Judgement

STANDINGS = {
    "Supported": "the 95% interval lies inside what the claim allows",
    "In part": "supported in only some of the settings that the write-up leaves open",
    "Refuted": "the interval lies outside, or rules out an effect as large as the claim's margin",
    "Inconclusive": "the interval lies across the edge",
    "Not comparable": "measured, but it needs data, a scale or hardware that this run lacked",
    "Needs unpublished data": "measured on other data, and no reader can do better",
    "Not run": "its table was left out, or failed",
}


def standing(claim: Judgement) -> str:
    """The claim's column in the scoreboard: one of `STANDINGS`."""
    if claim.scope:
        return "In part"
    if claim.unobtainable:
        return "Needs unpublished data"
    return claim.verdict.replace("-", " ").capitalize()


def count_standings(claims: Iterable[Judgement]) -> dict[str, int]:
    counts = Counter(map(standing, claims))
    return {name: counts[name] for name in STANDINGS}
