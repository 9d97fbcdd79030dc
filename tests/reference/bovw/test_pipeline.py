import pytest
from sklearn.base import clone

from claimbench import CheckFailed, Split, checks
from claimbench_reference.bovw import bovw_pipeline


@pytest.mark.parametrize("components", [None, 16])
def test_the_pipeline_learns_and_neither_kmeans_nor_pca_sees_test_images(scenes, components):
    pipeline = clone(bovw_pipeline(20, 2, C=100, components=components)).set_params(
        codebook__steps=5
    )
    assert pipeline.fit(scenes.x_train, scenes.y_train).score(scenes.x_test, scenes.y_test) > 0.3
    small = Split(scenes.x_train[::4], scenes.x_test[::4], scenes.y_train[::4], scenes.y_test[::4])
    checks.check_no_leakage(clone(pipeline), small)

    def leaky(data):
        return clone(pipeline)[:2].fit(data.x_train + data.x_test)

    with pytest.raises(CheckFailed, match="codebook.pca_" if components else "codebook.centres_"):
        checks.check_no_leakage(leaky, small)
