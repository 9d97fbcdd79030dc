"""Bag of visual words, as scikit-learn estimators."""

from claimbench_reference.bovw.codebook import Codebook, sample_descriptors, unit_rows
from claimbench_reference.bovw.fisher import FisherVectors
from claimbench_reference.bovw.histograms import Histograms, level_weights
from claimbench_reference.bovw.kernels import intersection_kernel, kernel_svm
from claimbench_reference.bovw.opencv import detected_orb, detected_sift, opencv_sift
from claimbench_reference.bovw.paper_sift import paper_sift
from claimbench_reference.bovw.pipeline import bovw_pipeline, linear_svm
from claimbench_reference.bovw.saving import load_pipeline, save_pipeline
from claimbench_reference.bovw.sift import DenseSift, Located, dense_sift

__all__ = [
    "Codebook",
    "DenseSift",
    "FisherVectors",
    "Histograms",
    "Located",
    "bovw_pipeline",
    "dense_sift",
    "detected_orb",
    "detected_sift",
    "intersection_kernel",
    "kernel_svm",
    "level_weights",
    "linear_svm",
    "load_pipeline",
    "opencv_sift",
    "paper_sift",
    "sample_descriptors",
    "save_pipeline",
    "unit_rows",
]
