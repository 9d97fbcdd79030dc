"""§3.3: mini-batch k-means beside Lloyd's algorithm."""

from sklearn.cluster import KMeans

from claimbench import Dataset, Measured, Split, Suite, above, below
from claimbench_reference.bovw import Located, unit_rows
from claimbench_studies.bovw.gains import claim_better, gains
from claimbench_studies.bovw.pipeline import TIMING_SEEDS, K, descriptors, histograms
from claimbench_studies.bovw.scoring import score
from claimbench_studies.bovw.stock_kmeans import (
    SAMPLE_SIZE,
    stock_minibatch,
    time_fit,
    training_sample,
)
from claimbench_studies.needs import CLEAR_GAP

ARTICLE = {"least speed-up": 5}


def lloyd_time(data: Split, seed: int, method: str) -> dict[str, object]:
    """scikit-learn's KMeans and MiniBatchKMeans at K=400, on about 200,000 training descriptors,
    and the accuracy that each codebook gives on all the images. Inertia is for one descriptor."""
    points = training_sample(data, seed, SAMPLE_SIZE)
    model = KMeans(K, random_state=seed) if method == "Lloyd" else stock_minibatch(K, seed)
    seconds = time_fit(model, points)
    train, test = (
        [Located(model.predict(unit_rows(image.values)), image.places) for image in part]
        for part in descriptors(data, seed)
    )
    measures = {"seconds": seconds, "inertia": Measured(model.inertia_ / len(points))}
    return measures | score([histograms((train, test))], data)


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"method": ["Lloyd", "mini-batch"]},
        seeds=TIMING_SEEDS,
        id="lloyd-time",
        priority=1,
        title="Mini-batch k-means beside Lloyd's algorithm",
    )(lloyd_time)
    table.plot()

    lloyd, minibatch = table.at(method="Lloyd"), table.at(method="mini-batch")
    suite.claim(
        "bovw.minibatch-speedup",
        "Mini-batch k-means is at least 5 times faster than Lloyd's (§3.3).",
        lloyd["seconds"] / minibatch["seconds"],
        above(ARTICLE["least speed-up"]),
        refuted_by="a speed-up of under 5 times",
        note="The ratio grows with the number of descriptors, of which §3.3 has several hundred "
        "thousand.",
    )
    claim_better(
        suite,
        "bovw.minibatch-enough",
        "Mini-batch k-means loses no accuracy that matters (§3.3).",
        gains(lloyd, minibatch),
        below(2 * CLEAR_GAP),
        refuted_by="a loss of over 2 points",
    )
