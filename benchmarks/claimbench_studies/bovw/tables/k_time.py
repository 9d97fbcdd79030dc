"""§3.2: the minutes that clustering takes, by codebook size."""

from claimbench import Dataset, Split, Suite, reported
from claimbench_studies.bovw.pipeline import COSTLY_SEEDS, K
from claimbench_studies.bovw.stock_kmeans import (
    SAMPLE_SIZE,
    stock_minibatch,
    time_fit,
    training_sample,
)

ARTICLE = {100: 8, 200: 15, 400: 30, 800: 55, 1600: 120}


def k_time(data: Split, seed: int, k: int) -> dict[str, object]:
    """Seconds for scikit-learn's MiniBatchKMeans, in batches of 10,000, on about 200,000 training
    descriptors."""
    return {"seconds": time_fit(stock_minibatch(k, seed), training_sample(data, seed, SAMPLE_SIZE))}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"k": ARTICLE}, seeds=COSTLY_SEEDS, id="k-time")(k_time)

    others = [k for k in ARTICLE if k != K]
    suite.claim(
        "bovw.k-time",
        "Clustering takes 8, 15, 30, 55 and 120 minutes: about linear in K (§3.2).",
        [table.at(k=k)["seconds"] / table.at(k=K)["seconds"] for k in others],
        [reported(ARTICLE[k] / ARTICLE[K], last_digit=1 / ARTICLE[K], hedged=True) for k in others],
        note="The hardware is unnamed, so each time is judged by its ratio to that of K=400.",
        if_refuted="Time does grow with K, but not in these ratios. Its k-means++ start tries more "
        "candidates for each centre as K grows, and weighs more on a sample than on millions.",
    )
