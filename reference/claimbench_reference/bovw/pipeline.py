"""The whole method, from images to classes."""

from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from claimbench_reference.bovw.codebook import Codebook
from claimbench_reference.bovw.histograms import Histograms
from claimbench_reference.bovw.sift import DenseSift


def linear_svm(C: float = 5.0, random_state: int = 0) -> LinearSVC:
    """One-vs-rest, solved in the primal, which converges at large C where the dual stalls.

    Parameters
    ----------
    C : float, default 5
        The inverse strength of the regularisation. The default is the article's.
    random_state : int, default 0
    """
    return LinearSVC(C=C, dual=False, max_iter=5000, random_state=random_state)


def bovw_pipeline(
    k: int = 400,
    levels: int = 1,
    C: float = 5.0,
    components: int | None = None,
    random_state: int = 0,
) -> Pipeline:
    """Dense SIFT, a codebook, histograms and a linear SVM, as one scikit-learn pipeline.

    It takes a list of paths, Pillow images, or grey or RGB arrays. Its steps are named ``sift``,
    ``codebook``, ``histograms`` and ``svm``, so a grid search over K sets ``codebook__k``.

    Parameters
    ----------
    k : int, default 400
        The number of visual words.
    levels : int, default 1
        3 gives the spatial pyramid.
    C : float, default 5
        The SVM's.
    components : int, optional
        Reduce descriptors to so many columns with a whitened PCA.
    random_state : int, default 0

    Examples
    --------
    >>> import numpy as np
    >>> stripes = np.tile(np.uint8([0] * 4 + [255] * 4), (64, 8))
    >>> pipeline = bovw_pipeline(k=4).fit([stripes, stripes.T], ["upright", "flat"])
    >>> pipeline.predict([np.roll(stripes, 2, axis=1)]).tolist()
    ['upright']
    """
    return Pipeline(
        [
            ("sift", DenseSift(random_state=random_state)),
            ("codebook", Codebook(k, components, random_state=random_state)),
            ("histograms", Histograms(levels=levels)),
            ("svm", linear_svm(C, random_state)),
        ]
    )
