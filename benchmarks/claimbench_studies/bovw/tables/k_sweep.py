"""§3.2: accuracy by codebook size. The article's table peaks at K=400."""

import numpy as np

from claimbench import Dataset, Measured, Split, Suite, above, reported
from claimbench_studies.bovw.gains import ARTICLE_TEST_IMAGES, NOT_SUPPORTED
from claimbench_studies.bovw.pipeline import MAIN_SEEDS, K, histograms, words
from claimbench_studies.bovw.scoring import classify
from claimbench_studies.needs import ARTICLE_DATA, REAL_SCALE

ARTICLE = {100: 0.62, 200: 0.68, 400: 0.75, 800: 0.73, 1600: 0.70}
ARTICLE_DESCRIPTORS = 5000


def k_sweep(data: Split, seed: int, k: int) -> dict[str, object]:
    """Test accuracy by codebook size, at C=5. As in the article, this is a sweep on the test set,
    so its best row is an optimistic estimate."""
    train, test = words(data, k, seed)
    return {
        "accuracy": classify(histograms((train, test), k), data) == data.y_test,
        "descriptors": Measured(np.mean([len(image.values) for image in train])),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"k": ARTICLE}, seeds=MAIN_SEEDS, id="k-sweep")(k_sweep)
    suite.gate(table.at(k=K), "accuracy", seeds=30)

    accuracy = {k: table.at(k=k)["accuracy"] for k in ARTICLE}
    for k, figure in ARTICLE.items():
        suite.claim(
            f"bovw.k{k}-acc",
            f"K={k} gives {figure:.0%} (§3.2).",
            accuracy[k],
            reported(figure, last_digit=0.01, examples=ARTICLE_TEST_IMAGES),
            needs=[ARTICLE_DATA],
        )
        table.at(k=k).cite(descriptors=ARTICLE_DESCRIPTORS)
    suite.claim(
        "bovw.k-peak",
        "Accuracy peaks at K=400 and falls beyond it (§3.2).",
        [accuracy[400] - accuracy[k] for k in ARTICLE if k != 400],
        above(0),
        needs=[REAL_SCALE],
        if_refuted="Another size does better here. Where the best K lies depends on the data and "
        "on C, and one run on 640 images is uncertain by about 3 points, more than the fall to "
        "K=800.",
    )
    suite.claim(
        "bovw.descriptor-count",
        "An image gives about 5,000 descriptors (§3.2).",
        table.at(k=400)["descriptors"],
        reported(ARTICLE_DESCRIPTORS, last_digit=1000, hedged=True),
        needs=[ARTICLE_DATA],
    )
    suite.finding(
        "No peak stands out at K=400: accuracy is {small} at K=100, {middle} at 400 and {large} at "
        "1,600.",
        when={"bovw.k-peak": NOT_SUPPORTED},
        small=accuracy[100],
        middle=accuracy[400],
        large=accuracy[1600],
    )
