"""The controls that the article lacks: each input alone, raw pixels, and a linear model."""

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from claimbench import Dataset, Split, Suite
from claimbench_studies.dct.inputs import IMAGES
from claimbench_studies.dct.pipeline import FEW_SEEDS, Variant, classify, spectrum_alone

CONTROLS = {
    "spectrum and words": Variant(),
    "spectrum alone": spectrum_alone(),
    "words alone": Variant("words"),
    "raw pixels alone": spectrum_alone("pixels"),
}
LINEAR = "linear model on the spectrum"


def controls(data: Split, seed: int, profile: str, model: str) -> dict[str, object]:
    """What each input contributes, and whether it takes a Transformer or a spectrum at all. The
    linear model is ridge regression on the kept coefficients, tuned by leave-one-out."""
    if model in CONTROLS:
        return classify(data, CONTROLS[model], seed, profile).metrics()
    train, test = (
        IMAGES["dct, corner only"](texts).reshape(len(texts), -1).astype(np.float64)
        for texts in (data.x_train, data.x_test)
    )
    ridge = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(0, 4, 5)))
    return {"accuracy": ridge.fit(train, data.y_train).predict(test) == data.y_test}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"model": [*CONTROLS, LINEAR]}, seeds=FEW_SEEDS, title="What each input adds"
    )(controls)
    table.plot("accuracy")
    suite.finding(
        "The Transformer gets {spectrum} from the masked spectrum alone and {pixels} from raw "
        "pixels. A linear model on the spectrum gets {linear}.",
        when={},
        spectrum=table.at(model="spectrum alone")["accuracy"],
        pixels=table.at(model="raw pixels alone")["accuracy"],
        linear=table.at(model=LINEAR)["accuracy"],
    )
