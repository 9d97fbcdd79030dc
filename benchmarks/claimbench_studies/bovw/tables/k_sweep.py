"""§3.2: accuracy by codebook size. The article's table peaks at K=400."""

import numpy as np

from claimbench import Dataset, Measured, Split, Suite, reported
from claimbench_studies.bovw.gains import ARTICLE_TEST_IMAGES, HELPS, UNJUDGED
from claimbench_studies.bovw.pipeline import LEAD_SEEDS, K, histograms, words
from claimbench_studies.bovw.scoring import by_class, classify
from claimbench_studies.needs import ARTICLE_DATA, REAL_SCALE

ARTICLE = {100: 0.62, 200: 0.68, 400: 0.75, 800: 0.73, 1600: 0.70}
ARTICLE_DESCRIPTORS = 5000

OPENINGS = {
    ("supported",): "Accuracy peaks at K=400, as the article says",
    ("refuted",): "The article's peak at K=400 is not there",
    ("inconclusive",): "The article's peak at K=400 is neither shown nor ruled out",
    UNJUDGED: "This run cannot judge the article's peak at K=400",
}


def k_sweep(data: Split, seed: int, k: int) -> dict[str, object]:
    """Test accuracy by codebook size, at C=5. As in the article, this is a sweep on the test set,
    so its best row is an optimistic estimate."""
    train, test = words(data, k, seed)
    correct = classify(histograms((train, test), k), data) == data.y_test
    return {
        "accuracy": by_class(correct, data),
        "descriptors an image": Measured(np.mean([len(image.values) for image in train])),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"k": ARTICLE},
        seeds=LEAD_SEEDS,
        id="k-sweep",
        title="Codebook size",
        role="lead",
    )(k_sweep)
    table.plot("accuracy")
    suite.gate(table.at(k=K), "accuracy", seeds=30)

    accuracy = {k: table.at(k=k)["accuracy"] for k in ARTICLE}
    for k, figure in ARTICLE.items():
        rule = reported(figure, last_digit=0.01, examples=ARTICLE_TEST_IMAGES)
        suite.claim(
            f"bovw.k{k}-acc",
            f"A codebook of {k:,} words gives {figure:.0%} accuracy (§3.2).",
            accuracy[k],
            rule,
            needs=[ARTICLE_DATA],
            refuted_by=f"under {rule.low:.0%} or over {rule.high:.0%} on the article's data",
        )
        table.at(k=k).cite(**{"descriptors an image": ARTICLE_DESCRIPTORS})
    suite.claim(
        "bovw.k-peak",
        "Accuracy peaks at K=400 and falls beyond it (§3.2).",
        [accuracy[K] - accuracy[k] for k in ARTICLE if k != K],
        HELPS,
        needs=[REAL_SCALE],
        refuted_by="a size that K=400 does not beat, with a lead of a point ruled out",
        if_refuted="Where the best K lies can depend on the data and on C. And one run on 640 "
        "images is uncertain by about 3 points, more than the article's fall to K=800.",
    )
    suite.claim(
        "bovw.descriptor-count",
        "An image gives about 5,000 descriptors (§3.2).",
        table.at(k=K)["descriptors an image"],
        reported(ARTICLE_DESCRIPTORS, last_digit=1000, hedged=True),
        needs=[ARTICLE_DATA],
        refuted_by="under 3,250 or over 6,750 on the article's data",
    )
    for verdicts, opening in OPENINGS.items():
        suite.finding(
            opening + ": we measure {small} at K=100, {middle} at 400 and {large} at 1,600.",
            when={"bovw.k-peak": verdicts},
            under=table,
            small=accuracy[100],
            middle=accuracy[400],
            large=accuracy[1600],
        )
