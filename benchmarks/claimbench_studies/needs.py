"""What the articles' claims need before a run can decide them."""

from claimbench import Need

ARTICLE_DATA = Need(
    "article-data", "the article's own data, which is unpublished", obtainable=False
)
REAL_SCALE = Need("real-scale", "real data at the article's scale")
CONVERGED = Need("converged", "models trained to convergence")
FULL_SIZE = Need("full size", "the full-size model")
GPU = Need("GPU", "a GPU")

CLEAR_GAP = 0.01
"""What "clearly" better or worse means, in accuracy."""
