import numpy as np

from claimbench_studies.vit.data import draw_shapes


def test_a_mask_marks_exactly_the_bright_pixels_of_a_whole_shape():
    images, labels, masks = draw_shapes(40, np.random.default_rng(0))
    assert np.array_equal(images.min(axis=1) >= 150, masks)
    disc, bar = 145, 3 * 15
    assert np.array_equal(masks.sum(axis=(1, 2)), np.array([disc, 2 * bar - 9, bar, bar])[labels])
