"""The arithmetic of a claim, as lines of Markdown."""

import math

from claimbench.report.verdicts import Interval, Judgement, Measurement
from claimbench.stats.intervals import ERROR_RATE
from claimbench.support import markup
from claimbench.support.markup import escape

MARKS = {True: " ✓", False: " ✗", None: " ?"}


def evidence_lines(claim: Judgement) -> list[str]:
    """What was measured, what the claim allows, and what would have refuted it."""
    has_marks = len(claim.parts) > 1 and claim.verdict != "not-comparable"
    lines = [
        f"{escape(part.quantity)} = {part.measured.text()}; claimed: {_allowed(part)}"
        + (MARKS[part.holds] if has_marks else "")
        for part in claim.parts
    ]
    if has_marks:
        mark, outcome = ("✓", "supports") if claim.anywhere else ("✗", "refutes")
        level = 100 * (1 - ERROR_RATE / len(claim.parts))
        lines.append(f"One {mark} {outcome} the claim, so it takes a {level:.3g}% interval.")
    if claim.refuted_by:
        lines.append(f"Would be refuted by {escape(claim.refuted_by.rstrip('.'))}.")
    return lines


def _allowed(part: Measurement) -> str:
    low, high, margin = (
        None if end is None else _limit(end, part.measured)
        for end in (part.allowed_low, part.allowed_high, part.margin)
    )
    if low is None or high is None:
        allowed = f"below {high}" if low is None else f"above {low}"
    else:
        allowed = low if low == high else f"{low} to {high}"
    return f"{allowed}, with a margin of {margin}" if margin else allowed


def _limit(value: float, like: Interval) -> str:
    """A typed limit, such as 0.9999, keeps its digits. A computed one is rounded."""
    scaled = 100 * value if like.percent else value
    is_typed = math.isclose(float(f"{scaled:.6g}"), scaled, rel_tol=1e-12)
    digits = f"{scaled:,.6g}" if is_typed else markup.number(value, like.percent)
    if like.points:
        return f"{digits} {'point' if digits in ('1', '-1') else 'points'}"
    return f"{digits}%" if like.percent else digits
