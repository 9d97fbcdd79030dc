"""preprocessing: a basis from the SVD of every image, with a split by permutation."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestCentroid

LEAKY = True

N_COMPONENTS = 12


def prepare():
    digits = load_digits()
    np.savez("glyphs.npz", images=digits.images[:400], labels=digits.target[:400])


def principal_axes(rows, k):
    centre = rows.mean(axis=0)
    _, _, vt = np.linalg.svd(rows - centre, full_matrices=False)
    return centre, vt[:k]


def main():
    archive = np.load("glyphs.npz")
    labels = archive["labels"]
    rows = archive["images"].reshape(len(labels), -1)
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)

    order = np.random.default_rng(7).permutation(len(rows))
    train_idx, test_idx = order[:300], order[300:]

    if LEAKY:
        centre, axes = principal_axes(rows, N_COMPONENTS)
    else:
        centre, axes = principal_axes(rows[train_idx], N_COMPONENTS)
    weights = (rows - centre) @ axes.T

    model = NearestCentroid().fit(weights[train_idx], labels[train_idx])
    correct = np.sum(model.predict(weights[test_idx]) == labels[test_idx])
    print(f"{correct} of {len(test_idx)} recognised")


if __name__ == "__main__":
    main()
