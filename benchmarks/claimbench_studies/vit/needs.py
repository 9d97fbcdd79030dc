"""What the article's claims about accuracy need before a run can decide them."""

from claimbench import Need
from claimbench_studies.needs import CONVERGED, FULL_SIZE, REAL_SCALE

TRAINED_IN_FULL = [REAL_SCALE, FULL_SIZE, CONVERGED]
FAIR_DATA = Need("fair data", "the official CIFAR-10, or the figure reached on its JPEG copy")
TRAINED_HERE = "Accuracy of the model trained here, which is ViT-Tiny only in the full profile"
"""The title of a grid that stands beside one of ViT-Tiny's costs."""
TEST_IMAGES = 10_000
"""How many images the article's accuracies rest on, which sets their own noise."""
