"""§3.3, §5.2 and §6.2: statements about scikit-learn that one computation settles."""

from collections.abc import Callable

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from claimbench import Exact, Suite, above, exactly
from claimbench_reference.bovw import DenseSift, unit_rows
from claimbench_studies.bovw.data import noise

ARTICLE = {"hyperplanes of LinearSVC for 8 classes": 8, "hyperplanes of SVC for 8 classes": 28}
CLASSES = 8


def hyperplanes(svm: BaseEstimator) -> int:
    """How many binary classifiers an SVM trains for 8 classes."""
    return len(svm.fit(noise(40, 4) / 255, np.arange(40) % CLASSES).coef_)


def training_shift(before_split: bool) -> float:
    """How far standardised training rows move when only the test rows are doubled."""
    train, test = np.split(noise(40, 4) / 255, [30])
    once, doubled = (
        StandardScaler().fit(np.vstack([train, rows]) if before_split else train).transform(train)
        for rows in (test, 2 * test)
    )
    return float(np.abs(once - doubled).max())


def repeats(seed: int | None, side: int) -> bool:
    """Whether two runs give one codebook, with the cap sampled unseeded as in §6.1."""
    (image,) = DenseSift(max_descriptors=None).transform([noise(side, side)])
    first, second = (
        MiniBatchKMeans(8, batch_size=10_000, random_state=seed)
        .fit(unit_rows(image.at_most(6000, seed=None).values))
        .cluster_centers_
        for _ in range(2)
    )
    return np.allclose(first, second, atol=1e-5)


FACTS: dict[str, Callable[[], float]] = {
    "hyperplanes of LinearSVC for 8 classes": lambda: hyperplanes(LinearSVC()),
    "hyperplanes of SVC for 8 classes": lambda: hyperplanes(SVC(kernel="linear")),
    "shift from scaling before the split": lambda: training_shift(before_split=True),
    "shift from scaling after the split": lambda: training_shift(before_split=False),
    "repeats with no seed": lambda: repeats(None, 256),
    "repeats with seed 42": lambda: repeats(42, 256),
    "repeats with seed 42, over the cap": lambda: repeats(42, 512),
}


def scikit_learn(of: str) -> dict[str, object]:
    """Properties of scikit-learn, on noise. The shift is how far standardised training rows move
    when only test rows change. A run repeats (1) if k-means finds the same centres twice; the image
    over the cap is 512 x 512, which gives 6,889 descriptors."""
    return {"value": Exact(FACTS[of]())}


def add_to(suite: Suite) -> None:
    table = suite.experiment(
        grid={"of": FACTS},
        seeds={"standard": 1},
        id="scikit-learn",
        title="Facts about scikit-learn",
        role="background",
    )(scikit_learn)
    table.plot()

    fact = {name: table.at(of=name)["value"] for name in FACTS}
    suite.claim(
        "bovw.seed-reproducible",
        "k-means gives another codebook on each run unless its seed is fixed (§3.3).",
        [fact["repeats with no seed"], fact["repeats with seed 42"]],
        [exactly(0), exactly(1)],
        refuted_by="two unseeded runs that agree, or two seeded runs that differ",
    )
    suite.claim(
        "bovw.cap-unseeded",
        "The code of §6.1 does not repeat despite its seed, once an image is over the cap.",
        fact["repeats with seed 42, over the cap"],
        exactly(0),
        own=True,
        refuted_by="two such runs that give one codebook",
        note="It draws an image's 6,000 descriptors without a seed.",
    )
    suite.claim(
        "bovw.svm-defaults",
        "LinearSVC is one-vs-rest, and SVC one-vs-one (§5.2).",
        [fact[name] for name in ARTICLE],
        [exactly(count) for count in ARTICLE.values()],
        refuted_by="other counts than 8 and 28 hyperplanes for 8 classes",
    )
    suite.claim(
        "bovw.scaling-leaks",
        "Standardising features before the split is a leak (§6.2).",
        [fact["shift from scaling before the split"], fact["shift from scaling after the split"]],
        [above(0), exactly(0)],
        refuted_by="training rows that ignore the test rows, or that follow them in either order",
    )
