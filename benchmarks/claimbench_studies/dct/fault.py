"""What the three tables of the debugging story (§4) share."""

from collections.abc import Callable

from claimbench import CheckFailed

JOINS = ("concat", "gate", "gate-no-bias", "words")
STORY = {"bag": ("broken", "counts"), "join": JOINS}
BAG_STYLES = {"broken": ("broken bag", "C3"), "counts": ("fixed bag", "C0")}  # label and colour


def passes(check: Callable[..., None], *arguments: object) -> bool:
    """Whether one of `claimbench.checks` accepts these arguments."""
    try:
        check(*arguments)
    except CheckFailed:
        return False
    return True
