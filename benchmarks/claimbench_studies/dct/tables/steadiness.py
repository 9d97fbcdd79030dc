"""§6.3: the article steadies training by warm-up and clipping or, failing that, a rate of 1e-4."""

from typing import Any

from claimbench import Dataset, Measured, Split, Suite, below
from claimbench_studies.dct.pipeline import HELPS, Variant, classify, largest_loss_rise
from claimbench_studies.needs import REAL_SCALE

ARTICLE = {"fallback rate": 1e-4}
HIGH_RATE = 0.03

ROWS = [
    {"rate": HIGH_RATE, "warmup": False, "clip": False},
    {"rate": HIGH_RATE, "warmup": True, "clip": True},
    {"rate": ARTICLE["fallback rate"], "warmup": True, "clip": True},
]


def steadiness(data: Split, seed: int, profile: str, **change: Any) -> dict[str, object]:
    """Training at ten times the usual rate, and at the article's fallback rate. Backsliding is the
    most that the 10-step mean loss ever rose above its best so far, as a share of the first
    loss."""
    trained = classify(data, Variant(**change), seed, profile)
    backsliding = Measured(largest_loss_rise(trained.history))
    return {"accuracy": trained.correct, "backsliding": backsliding}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid=ROWS, seeds={"standard": 5}, title="Warm-up, clipping and the fallback rate"
    )(steadiness)
    table.plot("accuracy", "backsliding")

    unguarded, guarded, fallback = table.cells
    suite.claim(
        "dct.warmup-clip",
        "Warm-up and gradient clipping together protect training at a high rate (§6.3).",
        guarded["accuracy"] - unguarded["accuracy"],
        HELPS,
        needs=[REAL_SCALE],
        refuted_by="no gain in accuracy from them, with one of a point ruled out",
        note="Judged by the accuracy that training reaches. The article also promises a smooth "
        "curve, but a run that a high rate has stunted can have one too: see backsliding.",
    )
    suite.claim(
        "dct.fallback-rate",
        "If the loss still jitters with warm-up and clipping, a rate of 1e-4 calms it (§6.3).",
        fallback["backsliding"] - guarded["backsliding"],
        below(0, margin=0.01),
        needs=[REAL_SCALE],
        refuted_by="no less backsliding than at the high rate, with a fall of 0.01 ruled out",
        note="The accuracy column shows what that rate reaches in the article's 10 epochs.",
    )
