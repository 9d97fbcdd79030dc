import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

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


def test_paths_pillow_images_and_colour_arrays_give_the_same_scores(scenes, tmp_path):
    pipeline = bovw_pipeline(10).fit(scenes.x_train[::4], scenes.y_train[::4])
    grey, path = scenes.x_test[0], tmp_path / "scene.png"
    Image.fromarray(grey).convert("RGB").save(path)
    forms = [grey, path, str(path), Image.fromarray(grey), np.dstack([grey] * 3), grey[..., None]]
    first, *others = pipeline.decision_function(forms)
    np.testing.assert_allclose(others, [first] * 5, atol=1e-12)


def test_a_grid_search_sets_k_in_one_place(scenes):
    images = [image[:60, :60] for image in scenes.x_train]
    search = GridSearchCV(bovw_pipeline(5), {"codebook__k": [3, 9]}, cv=2, error_score="raise")
    best = search.fit(images, scenes.y_train).best_estimator_
    assert best["svm"].coef_.shape[1] == search.best_params_["codebook__k"]


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ("scene.png", "list of images"),
        (np.zeros((40, 40), np.uint8), "list of images"),
        (np.zeros((40, 40, 3), np.uint8), "list of images"),
        ([np.zeros((16, 40), np.uint8)], "too small"),
    ],
)
def test_what_is_no_list_of_usable_images_is_refused(images, message):
    with pytest.raises((TypeError, ValueError), match=message):
        bovw_pipeline()["sift"].transform(images)


def test_neither_the_pipeline_nor_the_study_imports_torch():
    script = """
import sys, numpy, claimbench_studies.bovw
from claimbench_reference.bovw import bovw_pipeline
images = numpy.random.default_rng(0).integers(256, size=(2, 40, 40), dtype="uint8")
bovw_pipeline(2).fit(images, [0, 1])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
