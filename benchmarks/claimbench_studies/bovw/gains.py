"""The article's commonest claim: that one row of a table is more accurate than another."""

from collections.abc import Sequence

from claimbench import Cell, Quantity, Suite, above, reported
from claimbench_studies.bovw.scoring import FIXED, TUNED
from claimbench_studies.needs import REAL_SCALE

ARTICLE_TEST_IMAGES = 640

NOT_SUPPORTED = ("refuted", "inconclusive")
COMPARABLE = ("supported", *NOT_SUPPORTED)
"""The verdicts of a claim that was run on comparable data."""


def gains(better: Cell, worse: Cell) -> list[Quantity]:
    """The difference in accuracy at the article's C, and with C tuned for each."""
    return [better[metric] - worse[metric] for metric in (FIXED, TUNED)]


def claim_better(
    suite: Suite,
    id: str,
    text: str,
    differences: Sequence[Quantity],
    *,
    by: float = 0,
    note: str = "",
    if_refuted: str = "",
) -> None:
    """Claim that at least one of the differences is over ``by``."""
    suite.claim(
        id,
        text,
        differences,
        above(by),
        needs=[REAL_SCALE],
        anywhere=True,
        note=note,
        if_refuted=if_refuted,
    )


def claim_gain(
    suite: Suite,
    id: str,
    texts: tuple[str, str],
    differences: Sequence[Quantity],
    gain: float,
    *,
    note: str = "",
    if_refuted: str = "",
) -> None:
    """Claim a gain of about this size and, as ``<id>-direction``, any gain at all.

    ``texts`` holds the text of each of the two claims.
    """
    size_text, direction_text = texts
    suite.claim(
        id,
        size_text,
        differences,
        reported(gain, last_digit=0.01, hedged=True, examples=ARTICLE_TEST_IMAGES, difference=True),
        needs=[REAL_SCALE],
        anywhere=True,
        note=note,
        if_refuted=if_refuted,
    )
    claim_better(suite, f"{id}-direction", direction_text, differences, if_refuted=if_refuted)
