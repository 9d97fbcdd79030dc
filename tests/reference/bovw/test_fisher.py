import numpy as np
from sklearn.preprocessing import normalize

from claimbench_reference.bovw import FisherVectors


def root(descriptors):
    return np.sqrt(normalize(descriptors.astype(float), "l1"))


def test_fisher_vectors_follow_their_definition_in_each_region(described, no_descriptors):
    fisher = FisherVectors(k=3, components=5, levels=2).fit(described)
    mixture, image = fisher.mixture_, described[0]

    def define(inside):
        x = fisher.pca_.transform(root(image.values[inside]))
        q = mixture.predict_proba(x)[..., None] / np.sqrt(mixture.weights_)[:, None]
        z = (x[:, None] - mixture.means_) / np.sqrt(mixture.covariances_)
        vector = np.ravel([(q * z).sum(axis=0), (q * (z**2 - 1)).sum(axis=0) / np.sqrt(2)])
        return np.sign(vector) * np.sqrt(np.abs(vector) / np.abs(vector).sum())

    low, right = (image.places >= 0.5).T
    regions = [low | ~low, ~low & ~right, ~low & right, low & ~right, low & right]
    vector, empty = fisher.transform([image, no_descriptors])
    np.testing.assert_allclose(vector, np.ravel([*map(define, regions)]) / np.sqrt(5), atol=2e-3)
    assert not empty.any()
