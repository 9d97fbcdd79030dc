"""The article's commonest claim: that one row of a table is more accurate than another."""

from collections.abc import Sequence

from claimbench import Cell, Quantity, Rule, Suite, above, reported
from claimbench_studies.bovw.scoring import FIXED, TUNED
from claimbench_studies.needs import CLEAR_GAP, REAL_SCALE

ARTICLE_TEST_IMAGES = 640

COMPARABLE = ("supported", "refuted", "inconclusive")
"""The verdicts of a claim that was run on comparable data."""
UNJUDGED = ("not-comparable", "not-run")

HELPS = above(0, margin=CLEAR_GAP)
"""Any gain supports it. Without one, it is refuted once a gain of a point is ruled out."""
NO_GAIN = "no gain, and one of a point ruled out"
BOTH_WAYS = "both at C=5 and with C tuned"


def gains(better: Cell, worse: Cell) -> list[Quantity]:
    """The difference in accuracy at the article's C, and with C tuned for each."""
    return [better[metric] - worse[metric] for metric in (FIXED, TUNED)]


def claim_better(
    suite: Suite,
    id: str,
    text: str,
    differences: Sequence[Quantity],
    rule: Rule = HELPS,
    *,
    refuted_by: str = NO_GAIN,
    note: str = "",
    if_refuted: str = "",
) -> None:
    """Claim that one of the two `gains` obeys ``rule``, as C=5 may not suit our data."""
    suite.claim(
        id,
        text,
        differences,
        rule,
        needs=[REAL_SCALE],
        anywhere=True,
        refuted_by=f"{refuted_by}, {BOTH_WAYS}",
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
    rule = reported(
        gain, last_digit=0.01, hedged=True, examples=ARTICLE_TEST_IMAGES, difference=True
    )
    refuted_by = (
        f"no gain, with half of the article's ruled out, or a gain of over {100 * rule.high:.1f} "
        "points"
    )
    claim_better(
        suite,
        id,
        size_text,
        differences,
        rule,
        refuted_by=refuted_by,
        note=note,
        if_refuted=if_refuted,
    )
    margin = min(gain / 2, CLEAR_GAP)
    claim_better(
        suite,
        f"{id}-direction",
        direction_text,
        differences,
        above(0, margin=margin),
        refuted_by=f"no gain, with a {100 * margin:g}-point gain ruled out",
    )
