import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from claimbench import DataError, DataSource, cache_folder, digest
from claimbench_studies.data.cifar import load_cifar
from claimbench_studies.data.known import scenes_checksum
from claimbench_studies.data.scenes import CLASSES, load_scenes


def write_images(folder, classes=("cats", "dogs"), count=9, first=0):
    for label in classes:
        (folder / label).mkdir(parents=True)
        for number in range(first, first + count):
            pixels = np.random.default_rng([ord(label[0]), len(label), number]).integers(
                256, size=(30, 40)
            )
            Image.fromarray(pixels.astype(np.uint8)).save(folder / label / f"image_{number}.png")
    return folder


def scenes(path, seed=0):
    return load_scenes(seed, "quick", DataSource(path))


@pytest.mark.parametrize("load", [load_scenes, load_cifar])
def test_with_no_data_a_labelled_stand_in_is_used(load):
    first, second = (load(seed, "standard", DataSource()) for seed in (0, 1))
    assert first.origin.stand_in
    assert first.origin.fetch.startswith("claimbench data fetch")
    assert not first.origin.provides
    assert set(first.test_ids) != set(second.test_ids)
    assert not set(map(digest, first.x_train)) & set(map(digest, first.x_test))


def test_class_folders_read_the_same_packed_or_cluttered(tmp_path):
    folder = write_images(tmp_path / "pets")
    clean = scenes(folder)
    assert (len(clean.x_train), len(clean.x_test), clean.origin.stand_in) == (12, 6, False)
    for junk in ("cats/._image_1.png", "cats/Thumbs.db", "__MACOSX/cats/a.png", "cover.png"):
        (folder / junk).parent.mkdir(parents=True, exist_ok=True)
        (folder / junk).write_bytes(b"junk")
    archives = [shutil.make_archive(tmp_path / "a", kind, folder) for kind in ("zip", "gztar")]
    for path in (folder, *map(Path, archives)):
        assert digest(scenes(path)) == digest(clean)


def test_sixteen_bit_and_rotated_images_are_read_as_displayed(tmp_path):
    folder = write_images(tmp_path / "pets")
    clean = digest(scenes(folder))
    deep, turned = folder / "cats/image_0.png", folder / "cats/image_1.png"
    Image.fromarray(np.asarray(Image.open(deep)).astype(np.uint16) * 257).save(deep)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(turned).transpose(Image.Transpose.ROTATE_90).save(turned, exif=exif)
    assert digest(scenes(folder)) == clean


def test_a_given_division_is_kept_and_large_images_shrink(tmp_path):
    write_images(tmp_path / "train")
    write_images(tmp_path / "test", count=2, first=50)
    Image.new("RGB", (2048, 1024)).save(tmp_path / "test/cats/image_50.png")
    split = scenes(tmp_path)
    assert [name.split("/")[0] for name in split.test_ids] == ["test"] * 4
    assert split.x_test[0].shape == (256, 512)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda pets: (pets / "cats/image_0.png").write_bytes(b""),
            "image_0.png is not a readable",
        ),
        (lambda pets: Image.new("L", (9, 9)).save(pets / "cats/dot.png"), "dot.png is too small"),
        (lambda pets: write_images(pets, ["owls"], count=2), "'owls' has under 6"),
        (lambda pets: shutil.rmtree(pets / "dogs"), "at least two class folders"),
        (lambda pets: (pets / "owls").mkdir(), "'owls' has no images"),
    ],
)
def test_unusable_folders_name_their_fault(tmp_path, spoil, message):
    spoil(write_images(tmp_path / "pets"))
    with pytest.raises(DataError, match=message):
        scenes(tmp_path / "pets")


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_an_empty_class_is_named_in_an_archive_too(tmp_path, kind):
    write_images(tmp_path / "pets/train")
    write_images(tmp_path / "pets/test", ["cats"], count=2)
    (tmp_path / "pets/test/dogs").mkdir()
    (tmp_path / "pets/test/dogs/.DS_Store").touch()
    archive = shutil.make_archive(tmp_path / "a", kind, tmp_path, "pets")
    with pytest.raises(DataError, match="'pets/test/dogs' has no images"):
        load_cifar(0, "quick", DataSource(Path(archive)))


def test_a_wrapping_folder_with_a_cover_picture_changes_nothing(tmp_path):
    folder = write_images(tmp_path / "我的 pets", ["小 猫", "train"])
    clean = scenes(folder)
    Image.new("L", (40, 40)).save(folder / "cover.png")
    (folder / "train/notes.txt").write_text("vehicles")
    archive = shutil.make_archive(tmp_path / "a", "zip", tmp_path, folder.name)
    assert set(clean.y_train) == {"小 猫", "train"}
    assert digest(scenes(Path(archive))) == digest(clean)


def test_a_folder_inside_a_class_belongs_to_it(tmp_path):
    write_images(write_images(tmp_path) / "cats", ["more"])
    assert scenes(tmp_path).y_train.tolist() == ["cats"] * 12 + ["dogs"] * 6


def test_a_validation_folder_is_used_only_when_there_is_no_test_folder(tmp_path):
    write_images(tmp_path / "Train")
    write_images(tmp_path / "val", count=3, first=20)
    assert [name.split("/")[0] for name in scenes(tmp_path).test_ids] == ["val"] * 6
    write_images(tmp_path / "test", count=2, first=50)
    with_val = scenes(tmp_path)
    shutil.rmtree(tmp_path / "val")
    assert digest(with_val) == digest(scenes(tmp_path))


@pytest.mark.parametrize(
    "folders",
    [["train/cats", "train/dogs", "test"], ["a/cats", "a/dogs", "b/cats", "b/dogs"]],
    ids=["unlabelled test images", "parts with unknown names"],
)
def test_the_parts_of_a_division_are_never_taken_for_classes(tmp_path, folders):
    with pytest.raises(DataError, match="do not look like classes"):
        scenes(write_images(tmp_path, folders))


@pytest.mark.parametrize(
    ("folders", "inner"),
    [
        (["cats", "dogs"], "pets"),
        (["cats", "dogs"], "dogs/old"),
        (["train/cats", "train/dogs", "test/cats", "test/dogs"], "pets"),
        (["train/cats", "train/dogs", "test/cats", "test/dogs"], "train/train"),
    ],
)
def test_a_nested_copy_of_the_data_set_is_refused(tmp_path, folders, inner):
    write_images(write_images(tmp_path, folders) / inner, folders)
    with pytest.raises(DataError, match="second copy of the data set"):
        scenes(tmp_path)


def test_an_image_that_a_class_holds_twice_counts_once(tmp_path):
    clean = digest(scenes(write_images(tmp_path)))
    write_images(tmp_path / "cats", ["cats"])
    shutil.copy(tmp_path / "dogs/image_0.png", tmp_path / "dogs/image_0_copy.png")
    assert digest(scenes(tmp_path)) == clean
    for path in (tmp_path / "dogs").iterdir():
        Image.new("L", (40, 40)).save(path)
    with pytest.raises(DataError, match="'dogs' has under 6 distinct images"):
        scenes(tmp_path)


def test_uneven_small_classes_and_a_blank_image_are_usable(tmp_path):
    write_images(write_images(tmp_path, ["cats"], count=6), ["dogs"], count=15)
    Image.new("L", (40, 40)).save(tmp_path / "cats/image_0.png")
    split = load_cifar(0, "standard", DataSource(tmp_path))
    assert split.y_train.tolist() == ["cats"] * 4 + ["dogs"] * 10
    assert split.y_test.tolist() == ["cats"] * 2 + ["dogs"] * 5


def test_both_layouts_of_the_scenes_verify_and_split_alike(tmp_path):
    merged = write_images(tmp_path / "data/scene15", [*CLASSES, "kitchen"], count=12)
    upstream = tmp_path / "upstream/repository/data"
    write_images(upstream / "train", [*CLASSES, "kitchen"], count=7, first=5)
    write_images(upstream / "test", [*CLASSES, "kitchen"], count=5)
    archive = Path(shutil.make_archive(cache_folder() / "scene15", "gztar", upstream.parents[1]))
    assert scenes_checksum(archive) == scenes_checksum(merged.parent)
    assert digest(scenes(None)) == digest(scenes(merged.parent))
    assert set(scenes(None).y_train) == set(CLASSES)
    (merged / "kitchen/image_0.png").unlink()
    assert scenes_checksum(archive) != scenes_checksum(merged.parent)


def test_a_folder_without_the_named_suites_data_is_an_error(tmp_path):
    (tmp_path / "scene15").mkdir()
    with pytest.raises(DataError, match="holds none of"):
        load_cifar(0, "quick", DataSource(tmp_path))
    assert load_cifar(0, "quick", DataSource(tmp_path, sole_suite=False)).origin.stand_in
