"""§3 and §6.2: statements about positions, patches and bags that one computation settles."""

from collections.abc import Callable

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer

from claimbench import Exact, Quantity, Suite, above, exactly
from claimbench_reference.dct import BagOfWords, generate, render, spectra, tokenise
from claimbench_reference.dct.model import SMALL
from claimbench_reference.dct.spectra import Floats
from claimbench_reference.nn.costs import count_parameters
from claimbench_reference.nn.encoder import Encoder
from claimbench_reference.nn.patches import patchify
from claimbench_reference.nn.positions import PositionKind, Positions, sinusoidal
from claimbench_studies.dct.inputs import vocabulary_of
from claimbench_studies.dct.pipeline import NEGLIGIBLE

ARTICLE = {"patches": 64}


def _texts() -> list[str]:
    return generate(256, np.random.default_rng(0))[0]


def shuffling_gap() -> float:
    """The largest difference between shuffling the encoder's inputs and its outputs."""
    encoder, tokens, order = Encoder(SMALL), torch.randn(2, 64, SMALL.width), torch.randperm(64)
    with torch.no_grad():
        return float((encoder(tokens[:, order]) - encoder(tokens)[:, order]).abs().max())


def offset_residual() -> float:
    """With far more positions than columns, only a truly linear relation can fit."""
    table = sinusoidal(2000, SMALL.width).double().numpy()
    linear_map = np.linalg.lstsq(table[:-5], table[5:])[0]
    return float(np.abs(table[:-5] @ linear_map - table[5:]).max())


def position_parameters(kind: PositionKind, side: int) -> int:
    """The parameters of a position encoding for ``side`` x ``side`` patches."""
    return count_parameters(Positions(kind, side, SMALL.width)) - SMALL.width  # the class token


def distinct_patches() -> tuple[int, int]:
    """How many patches there are, and how many are not a single repeated value."""
    patches = patchify(torch.tensor(spectra(render(_texts())))[:, None], 16)
    return patches.shape[1], int((patches.amax(dim=2) > patches.amin(dim=2)).any(dim=0).sum())


def reordering_gap() -> float:
    """The largest change in a bag when the words of its text are reversed."""
    reordered = [" ".join(reversed(tokenise(text))) for text in _texts()]
    bag = BagOfWords().fit(_texts())
    return float(abs(bag.transform(_texts()) - bag.transform(reordered)).max())


def widths(count: Callable[[list[str]], Floats]) -> int:
    """How many different widths the bags of 8 batches have."""
    texts = _texts()
    return len({count(texts[start : start + 32]).shape[1] for start in range(0, len(texts), 32)})


def distinct_vocabularies() -> int:
    """How many different vocabularies the three tokenisers give."""
    return len({tuple(vocabulary_of(_texts(), kind)) for kind in ("space", "character", "mixed")})


FACTS: dict[str, Callable[[], float]] = {
    "gap after shuffling tokens": shuffling_gap,
    "residual of a linear offset": offset_residual,
    "sinusoidal parameters": lambda: position_parameters("sinusoidal", 8),
    "learned parameters, 64 tokens": lambda: position_parameters("learned", 8),
    "learned parameters, 256 tokens": lambda: position_parameters("learned", 16),
    "patches": lambda: distinct_patches()[0],
    "patches that are not constant": lambda: distinct_patches()[1],
    "gap after reordering words": reordering_gap,
    "widths of 8 batches, refitted": lambda: widths(
        CountVectorizer(analyzer=tokenise).fit_transform
    ),
    "widths of 8 batches, unknown slot": lambda: widths(BagOfWords().fit(_texts()[:32]).transform),
    "distinct vocabularies of 3 tokenisers": distinct_vocabularies,
}


def encoding(of: str) -> dict[str, object]:
    """Properties of the position encodings, the patches and the bag."""
    return {"value": Exact(FACTS[of]())}


def add_to(suite: Suite) -> None:
    table = suite.experiment(
        grid={"of": FACTS},
        seeds=1,
        title="Facts about positions, patches and bags",
        role="background",
    )(encoding)
    table.plot()

    def fact(name: str) -> Quantity:
        return table.at(of=name)["value"]

    suite.claim(
        "dct.permutation",
        "Without position encoding, shuffling a Transformer's tokens only shuffles its outputs "
        "(§3.1).",
        fact("gap after shuffling tokens"),
        NEGLIGIBLE,
        refuted_by="a difference of 0.0001 or more",
    )
    suite.claim(
        "dct.pe-linear",
        "An offset in position is a linear map of the sinusoidal encoding (§3.1).",
        fact("residual of a linear offset"),
        NEGLIGIBLE,
        refuted_by="a residual of 0.0001 or more",
    )
    suite.claim(
        "dct.pe-params",
        "The sinusoidal encoding has no parameters; a learned one grows linearly with the "
        "sequence (§3.1).",
        [
            fact("sinusoidal parameters"),
            fact("learned parameters, 256 tokens") / fact("learned parameters, 64 tokens"),
        ],
        [exactly(0), exactly(4)],
        refuted_by="any sinusoidal parameter, or other than 4 times the learned ones for 4 times"
        " the tokens",
    )
    suite.claim(
        "dct.bow-orderless",
        "A bag of words ignores order (§3.2).",
        fact("gap after reordering words"),
        exactly(0),
        refuted_by="any change in the bag of a reversed text",
    )
    suite.claim(
        "dct.refit-width",
        "Refitting the vocabulary for each batch changes the bag's width (§3.3).",
        fact("widths of 8 batches, refitted"),
        above(1),
        refuted_by="one width for all 8 batches",
    )
    suite.claim(
        "dct.tokenisers-differ",
        "Space, character and mixed tokenisers give different vocabularies (§3.3).",
        fact("distinct vocabularies of 3 tokenisers"),
        exactly(3),
        refuted_by="two tokenisers with the same vocabulary",
    )
    suite.claim(
        "dct.unk-width",
        "An unknown-word slot keeps the bag's width fixed (§3.3).",
        fact("widths of 8 batches, unknown slot"),
        exactly(1),
        refuted_by="more than one width among 8 batches",
    )
    suite.claim(
        "dct.patch-count",
        "Patches of 16 cut a 128 x 128 spectrum into 64 tokens (§6.2).",
        fact("patches"),
        exactly(ARTICLE["patches"]),
        note="After the mask, most are one repeated value: see the row for patches that are not.",
        refuted_by="any other count",
    )
