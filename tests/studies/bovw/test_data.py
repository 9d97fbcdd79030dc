import numpy as np
import pytest

from claimbench import DataSource
from claimbench_studies.bovw.data import cover
from claimbench_studies.data import scenes


@pytest.mark.parametrize(("later", "meets"), [(scenes.LATER_CLASSES, True), ([], False)])
def test_only_all_15_classes_count_as_the_papers_data(tmp_path, save, later, meets):
    for label in scenes.CLASSES + later:
        save(tmp_path / "scene15", [label], 6, side=20)
    split = scenes.load_all_scenes(0, DataSource(tmp_path))
    assert (scenes.SCENE_15.name in split.origin.provides) == meets
    assert len(set(scenes.load_scenes(0, "standard", DataSource(tmp_path)).y_train)) == 8


def test_stand_ins_meet_no_need():
    source = DataSource()
    for data in (scenes.load_scenes(0, "standard", source), scenes.load_all_scenes(0, source)):
        assert data.origin.stand_in
        assert not data.origin.provides


def test_cover_keeps_the_middle_without_stretching():
    image = np.zeros((100, 300), np.uint8)
    image[40:60, 140:160] = 255
    rows, columns = np.nonzero(cover(image, (200, 160)) > 127)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (80, 119, 60, 99)
