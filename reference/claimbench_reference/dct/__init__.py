"""From formula text to an image, a spectrum and a small two-input Transformer."""

from claimbench_reference.dct.classifier import FormulaClassifier
from claimbench_reference.dct.formulas import ALGEBRA, CHEMISTRY, Notation, generate
from claimbench_reference.dct.model import FormulaConfig, FormulaTransformer
from claimbench_reference.dct.rendering import draw, render
from claimbench_reference.dct.spectra import dct2, idct2, low_pass, normalise, spectra
from claimbench_reference.dct.vocabulary import BagOfWords, tokenise

__all__ = [
    "ALGEBRA",
    "CHEMISTRY",
    "BagOfWords",
    "FormulaClassifier",
    "FormulaConfig",
    "FormulaTransformer",
    "Notation",
    "dct2",
    "draw",
    "generate",
    "idct2",
    "low_pass",
    "normalise",
    "render",
    "spectra",
    "tokenise",
]
