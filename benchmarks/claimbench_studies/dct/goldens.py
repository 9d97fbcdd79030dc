"""Each stage, from text to losses."""

from typing import get_args

import numpy as np
import torch

from claimbench import Suite
from claimbench_reference.dct import (
    ALGEBRA,
    CHEMISTRY,
    BagOfWords,
    FormulaConfig,
    FormulaTransformer,
    generate,
    losses,
    render,
    spectra,
)
from claimbench_reference.dct.model import Join
from claimbench_reference.dct.other_spectra import gabor_spectra, wavelet_spectra
from claimbench_reference.nn.encoder import EncoderConfig
from claimbench_reference.nn.positions import sinusoidal, sinusoidal_2d
from claimbench_studies.pinning import noise, pin_weights


def texts() -> object:
    rng = np.random.default_rng(0)
    return "\n".join(generate(10, rng, ALGEBRA)[0] + generate(10, rng, CHEMISTRY)[0])


def rendered() -> object:
    return render(["3x<7"], side=32)[0]


def spectrum() -> object:
    images = np.random.default_rng(0).integers(256, size=(1, 16, 16), dtype=np.uint8)
    large = images.repeat(2, axis=1).repeat(2, axis=2)
    return {
        "dct": spectra(images),
        "wavelet": wavelet_spectra(large),
        "gabor": gabor_spectra(large),
    }


def bag() -> object:
    training, unseen = ["12x + 3 = x", "x - 12 = 7", "3y + 3 = 0"], ["12x + 99 = x"]
    variants = {
        "mixed": BagOfWords(min_count=2),
        "space": BagOfWords("space"),
        "bigrams": BagOfWords("character", ngrams=(2,)),
        "tf-idf": BagOfWords(tfidf=True),
    }
    return {
        name: {
            "words": " ".join(variant.fit(training).vocabulary_),
            "row": variant.transform(unseen),
        }
        for name, variant in variants.items()
    }


def positions() -> object:
    return {"sinusoidal": sinusoidal(4, 8), "2d": sinusoidal_2d(2, 8)}


def logits() -> object:
    outputs = {}
    for join in get_args(Join):
        encoder = EncoderConfig(width=8, depth=2, heads=2, hidden=16)
        model = FormulaTransformer(FormulaConfig(5, 3, join, side=8, patch=4, encoder=encoder))
        pin_weights(model)
        outputs[join] = model(noise(2, 8, 8), noise(2, 5))
    return outputs


def loss_values() -> object:
    a, b, classes = noise(4, 4, seed=1), noise(4, 4, seed=2), torch.tensor([0, 1, 3, 3])
    return {
        "cross-entropy": losses.cross_entropy(a, classes),
        "focal": losses.focal(a, classes),
        "mse": losses.mse(a, b),
        "weighted mse": losses.weighted_mse(a, b),
        "spectral distance": losses.spectral_distance(a, b),
        "contrastive": losses.contrastive(a, b),
    }


def add_to(suite: Suite) -> None:
    suite.golden()(texts)
    suite.golden(rtol=0, atol=2)(rendered)
    suite.golden(atol=1e-4)(spectrum)
    suite.golden(atol=1e-6)(bag)
    suite.golden(atol=1e-6)(positions)
    suite.golden(atol=1e-4)(logits)
    suite.golden(rtol=1e-4)(loss_values)
