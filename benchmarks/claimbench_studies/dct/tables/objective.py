"""§5.2: the article finds classifying steadier when the spectrum is only a step on the way."""

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import RidgeClassifier

from claimbench import Dataset, Split, Suite, below
from claimbench_reference.dct import losses
from claimbench_reference.nn.training import Recipe, Trainer
from claimbench_studies.dct.from_characters import examples, network
from claimbench_studies.dct.pipeline import BATCH
from claimbench_studies.needs import CLEAR_GAP, REAL_SCALE

RATES = (3e-4, 3e-3, 3e-2)
EPOCHS = 10


def objective(data: Split, seed: int, task: str) -> dict[str, object]:
    """Two ways from a text's characters to its class, with one network and one yardstick. It learns
    the class by cross-entropy; or it learns the spectrum by MSE, and a linear model fitted to true
    spectra reads the class from that. The spread is the best accuracy less the worst, over the
    usual rate, a tenth of it and ten times it."""
    training, test = examples(data)

    def by_classification(recipe: Recipe) -> NDArray[np.int64]:
        model = network(training, torch.Size([int(data.y_train.max()) + 1]), seed)
        trainer = Trainer(model, recipe, losses.cross_entropy)
        trainer.fit([training.characters], torch.tensor(data.y_train), seed)
        return np.asarray(trainer.predict(test.characters).argmax(dim=1))

    def by_regression(recipe: Recipe) -> NDArray[np.int64]:
        trainer = Trainer(network(training, training.spectra.shape[1:], seed), recipe, losses.mse)
        trainer.fit([training.characters], training.spectra, seed)
        reader = RidgeClassifier().fit(training.spectra.flatten(1).double().numpy(), data.y_train)
        return np.asarray(reader.predict(trainer.predict(test.characters).flatten(1).numpy()))

    predict = by_classification if task == "classification" else by_regression
    correct = {
        f"accuracy at {rate:g}": predict(Recipe(EPOCHS, BATCH, rate)) == data.y_test
        for rate in RATES
    }
    return {**correct, "spread": float(np.ptp([hits.mean() for hits in correct.values()]))}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"task": ["classification", "regression"]},
        seeds={"standard": 6},
        title="Classification or regression",
    )(objective)
    table.plot()

    classification, regression = table.cells
    suite.claim(
        "dct.classify-steadier",
        "When the spectrum is only a step towards the class, classifying with cross-entropy is "
        "steadier than regressing the spectrum (§5.2).",
        classification["spread"] - regression["spread"],
        below(0, margin=CLEAR_GAP),
        needs=[REAL_SCALE],
        refuted_by="no smaller spread in accuracy for classification, with a point less ruled out",
        note="The article does not define steadiness. It is read as depending less on the rate.",
    )
