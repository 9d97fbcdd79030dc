import numpy as np
import pytest
import safetensors.numpy
from sklearn.exceptions import NotFittedError

from claimbench_reference.bovw import bovw_pipeline, load_pipeline, save_pipeline


@pytest.mark.parametrize(("components", "labels"), [(None, ["é", "b", "c"]), (8, [7, 3, 7])])
def test_a_loaded_pipeline_gives_the_same_answers(tmp_path, drawings, scenes, components, labels):
    saved = bovw_pipeline(np.int64(6), 2, components=components).set_params(sift__step=9)
    save_pipeline(saved.fit(drawings, labels), tmp_path / "model")
    loaded, new = load_pipeline(tmp_path / "model"), scenes.x_test[:5]
    np.testing.assert_allclose(loaded.decision_function(new), saved.decision_function(new))
    np.testing.assert_array_equal(loaded.predict(new), saved.predict(new), strict=True)


def test_only_a_fitted_bovw_pipeline_is_saved(tmp_path):
    with pytest.raises(NotFittedError):
        save_pipeline(bovw_pipeline(), tmp_path / "model")
    with pytest.raises(TypeError, match="Only a bovw_pipeline"):
        save_pipeline(bovw_pipeline()[1:], tmp_path / "model")


@pytest.mark.parametrize("content", [b"text", safetensors.numpy.save({"x": np.zeros(1)})])
def test_another_file_is_refused(tmp_path, content):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(ValueError, match="holds no bovw_pipeline"):
        load_pipeline(tmp_path / "model")
