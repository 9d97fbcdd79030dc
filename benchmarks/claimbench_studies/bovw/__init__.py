"""The `bovw` study: its suite, and its tables in the order of the report."""

from claimbench import Suite
from claimbench_studies.bovw import data, goldens
from claimbench_studies.bovw.tables import (
    better,
    c_grid,
    detect_time,
    encoding,
    features,
    jitter,
    k_sweep,
    k_time,
    lloyd_time,
    matching,
    max_iter_time,
    opencv,
    restarts,
    scene_15,
    scikit_learn,
    sizes,
    soft_time,
    solver_time,
    sparse_time,
    sparsity,
    spm,
    spm_cost,
    steadiness,
    steps,
    svm_time,
    svms,
)

suite = Suite(
    "bovw",
    title="Scene recognition with a bag of visual words",
    departures=[
        "The article's data is unnamed. It has 150 training and 80 test images in each of 8 "
        "classes. The standard profile trains on 150 and tests on all the rest, with accuracy "
        "averaged over classes; the quick profile uses 45 and 30.",
        "SIFT is computed as separable filters, at keypoint angle 0. The article's keypoints carry "
        "angle -1, which OpenCV reads as a turn of one degree.",
        "Mini-batch k-means lets old batches fade. Each seed draws its own split and codebook; the "
        "article has one split and seed 42.",
        "A codebook learns from a random sample of the training descriptors: 1,000 for each word, "
        "and at least 100,000. The article clusters them all.",
        "The cap of 6,000 descriptors an image also applies to its histogram, as in §2.3, where "
        "the code of §6.1 counts every descriptor. No 256 x 256 image reaches the cap, and the "
        "table of mixed sizes follows §6.1.",
        "Words are found in 8-bit arithmetic. Up to about one descriptor in a hundred, which lies "
        "almost midway between two words, gets the other one.",
        "Descriptors are L2-normalised, as §2.3 says and the printed code of §6.1 does not.",
        "The linear SVM is solved in the primal, except in tables about the solver. The article "
        "lets scikit-learn choose.",
        "Most tables also give accuracy with C tuned: features are scaled to a mean squared length "
        "of 1, and 4-fold validation picks from 0.1, 0.3, 1, 3 and 10. A gain that the article "
        "claims is refuted only if it fails both ways.",
        "Tables that test gains of a point or so average three codebooks on each split.",
    ],
    notes=[
        "Scene-15 holds some photographs twice, as claimbench duplicates shows. Splits are random, "
        "so a few test images may repeat a training image, which favours every row alike.",
        "§4.3 says that finer levels weigh less, then gives the finest the most weight. The "
        "figures it gives (1/4, 1/4, 1/2) are used.",
        "1,200 images of about 5,000 descriptors make 6 million, not the several hundred thousand "
        "of §3.3.",
        "Step 4 gives 2.25 times the descriptors of step 6, not the 4 times of §2.2 and §3.2.",
        "The article's gains come from one run on 640 images, so they are allowed about 3 points "
        "either way. But a gain must be there to be supported, and it is refuted if none shows and "
        "half of it is ruled out.",
    ],
    inputs=[],
)

scenes = suite.dataset(data.scenes)
all_scenes = suite.dataset(data.all_scenes)

k_sweep.add_to(suite, scenes)
c_grid.add_to(suite, scenes)
spm.add_to(suite, scenes)
spm_cost.add_to(suite, scenes)
features.add_to(suite, scenes)
steps.add_to(suite, scenes)
detect_time.add_to(suite, scenes)
matching.add_to(suite, scenes)
sizes.add_to(suite, scenes)
encoding_table = encoding.add_to(suite, scenes)
steadiness.add_to(suite, scenes, encoding_table)
sparsity.add_to(suite, scenes)
soft_time.add_to(suite, scenes)
k_time.add_to(suite, scenes)
lloyd_time.add_to(suite, scenes)
jitter.add_to(suite, scenes)
restarts.add_to(suite, scenes)
svms.add_to(suite, scenes)
svm_time.add_to(suite, scenes)
sparse_time.add_to(suite, scenes)
solver_time.add_to(suite, scenes)
max_iter_time.add_to(suite, scenes)
opencv.add_to(suite)
scikit_learn.add_to(suite)
better.add_to(suite, scenes, encoding_table)
scene_15.add_to(suite, all_scenes)

goldens.add_to(suite)
