"""A fitted `bovw_pipeline` in one safetensors file.

Loading it runs no code from the file, as a pickle would, and needs no particular scikit-learn.
"""

import json
from pathlib import Path

import numpy as np
import safetensors.numpy
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from claimbench_reference.bovw.pipeline import bovw_pipeline

METADATA_KEY = "bovw_pipeline"
LEARNED = {
    "codebook": ["centres_", "origin_"],
    "pca": ["mean_", "components_", "explained_variance_"],
    "svm": ["coef_", "intercept_"],
}


def save_pipeline(pipeline: Pipeline, path: str | Path) -> None:
    """Write a pipeline's settings, its classes, its visual words and its SVM.

    Parameters
    ----------
    pipeline : Pipeline
        A fitted `bovw_pipeline`. From a grid search, give its ``best_estimator_``.
    path : str or Path
        The file to write, by convention ``*.safetensors``.
    """
    if _steps(pipeline) != _steps(bovw_pipeline()):
        raise TypeError(
            "Only a bovw_pipeline can be saved here. From a grid search, give its best_estimator_. "
            "For other steps, use joblib.dump."
        )
    check_is_fitted(pipeline)
    description = {
        "settings": {name: step.get_params() for name, step in pipeline.steps},
        "classes": pipeline.classes_,
    }
    arrays = {
        f"{name}.{attribute}": np.ascontiguousarray(getattr(estimator, attribute))
        for name, estimator in _learners(pipeline).items()
        for attribute in LEARNED[name]
    }
    text = json.dumps(description, default=lambda value: value.tolist())
    draft = Path(f"{path}.tmp")  # so that an interrupted save leaves an earlier file whole
    draft.write_bytes(safetensors.numpy.save(arrays, {METADATA_KEY: text}))
    draft.replace(path)


def load_pipeline(path: str | Path) -> Pipeline:
    """Read a file that `save_pipeline` wrote. The pipeline is ready to predict.

    Parameters
    ----------
    path : str or Path

    Raises
    ------
    ValueError
        If the file is damaged, or holds another kind of model.
    """
    pipeline = bovw_pipeline()
    try:
        with safetensors.safe_open(path, "np") as file:
            description = json.loads((file.metadata() or {})[METADATA_KEY])
            for name, step in pipeline.steps:
                step.set_params(**description["settings"][name])
            codebook = pipeline["codebook"]
            codebook.pca_ = PCA(codebook.components, whiten=True) if codebook.components else None
            pipeline["svm"].classes_ = np.array(description["classes"])
            for name, estimator in _learners(pipeline).items():
                for attribute in LEARNED[name]:
                    setattr(estimator, attribute, file.get_tensor(f"{name}.{attribute}"))
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise ValueError(f"{path} is damaged, or holds no bovw_pipeline: {error}") from error
    return pipeline


def _steps(pipeline: object) -> list[tuple[str, type]]:
    return [(name, type(step)) for name, step in getattr(pipeline, "steps", [])]


def _learners(pipeline: Pipeline) -> dict[str, object]:
    codebook = pipeline["codebook"]
    learners = {"codebook": codebook, "pca": codebook.pca_, "svm": pipeline["svm"]}
    return {name: learner for name, learner in learners.items() if learner is not None}
