from claimbench import checks
from claimbench_studies.bovw.pipeline import words
from claimbench_studies.data.drawn_scenes import drawn_scenes


def test_study_codebook_ignores_test_images():
    split = drawn_scenes(3).draw(0, 2, 1, origin=None)
    checks.check_no_leakage(lambda data: words(data, 8, 0)[0], split)
