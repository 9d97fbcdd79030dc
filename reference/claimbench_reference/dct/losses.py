"""Losses for classifying formulas, predicting spectra and matching the two."""

import torch
from torch import Tensor
from torch.nn import functional as F

from claimbench_reference.dct.spectra import dct_basis


def cross_entropy(logits: Tensor, classes: Tensor, smoothing: float = 0.1) -> Tensor:
    """Cross-entropy of [B, classes] logits, with the article's label ``smoothing``."""
    return F.cross_entropy(logits, classes, label_smoothing=smoothing)


def focal(logits: Tensor, classes: Tensor, gamma: float = 2.0) -> Tensor:
    """Cross-entropy that discounts easy examples, by a power ``gamma`` (Lin and others, 2017)."""
    entropies = F.cross_entropy(logits, classes, reduction="none")
    return ((-torch.expm1(-entropies)) ** gamma * entropies).mean()


def mse(predicted: Tensor, target: Tensor) -> Tensor:
    """The mean squared error."""
    return F.mse_loss(predicted, target)


def weighted_mse(predicted: Tensor, spectra: Tensor) -> Tensor:
    """MSE on [..., H, W] coefficients, with weights that fall as 1 / (1 + row + column)."""
    rows, columns = (torch.arange(length, device=spectra.device) for length in spectra.shape[-2:])
    weights = 1 / (1 + rows[:, None] + columns)
    return (weights / weights.mean() * (predicted - spectra) ** 2).mean()


def spectral_distance(predicted: Tensor, images: Tensor, power: float = 1.0) -> Tensor:
    """The mean of ``|DCT(predicted) - DCT(images)| ** power``. At power 2 it equals `mse`."""
    down, across = (images.new_tensor(dct_basis(length)) for length in images.shape[-2:])
    return ((down @ (predicted - images) @ across.T).abs() ** power).mean()


def contrastive(first: Tensor, second: Tensor, temperature: float = 0.07) -> Tensor:
    """Symmetric InfoNCE: row i of each [B, D] batch should pick out row i of the other."""
    similarity = F.normalize(first, dim=1) @ F.normalize(second, dim=1).T / temperature
    partners = torch.arange(len(first), device=first.device)
    return (F.cross_entropy(similarity, partners) + F.cross_entropy(similarity.T, partners)) / 2
