import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from claimbench import DataError
from claimbench.images import files, is_image, read_files, version


def images_in(path):
    return {str(name): content for name, content in read_files(Path(path), is_image)}


def write(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("kind", [None, "zip", "tar", "gztar", "xztar"])
def test_only_images_are_read_from_a_cluttered_folder_or_archive(tmp_path, kind):
    images = {"小 猫/照片 1.JPG": b"1", "a/b/c.jpeg": b"2", "d.HEIC": b"3"}
    clutter = [".DS_Store", "a/._c.jpeg", "__MACOSX/d.png", "Thumbs.db", "notes.txt"]
    clutter += ["a/.ipynb_checkpoints/c-checkpoint.png"]
    folder = write(tmp_path / "data", images | dict.fromkeys(clutter, b""))
    path = shutil.make_archive(tmp_path / "a", kind, folder) if kind else folder
    assert images_in(path) == images


@pytest.mark.parametrize("name", ["./a/b.png", "/a/b.png", "../a/b.png", "a\\b.png"])
def test_a_members_name_is_a_plain_relative_path(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, b"1")
    assert images_in(tmp_path / "a.zip") == {"a/b.png": b"1"}
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


@pytest.mark.parametrize(("name", "encoding"), [("小猫", "utf-8"), ("小猫", "gbk"), ("é", "cp437")])
def test_zip_names_are_read_though_their_encoding_is_not_declared(tmp_path, name, encoding):
    raw, path = name.encode(encoding), tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        member = zipfile.ZipInfo("x" * len(raw) + "/a.png")
        member.create_system = 3 if encoding == "utf-8" else 0  # macOS or Windows
        archive.writestr(member, b"1")
    path.write_bytes(path.read_bytes().replace(b"x" * len(raw) + b"/", raw + b"/"))
    assert images_in(path) == {f"{name}/a.png": b"1"}


def test_links_are_followed_but_not_in_circles(tmp_path):
    write(tmp_path, {"data/cats/a.png": b"1", "elsewhere/b.png": b"2"})
    data = tmp_path / "data"
    links = {"dogs": "../elsewhere", "cats/up": "..", "cats/out": "../..", "self": "self"}
    for link, target in links.items():
        (data / link).symlink_to(target)
    (tmp_path / "elsewhere/back").symlink_to(data)
    assert images_in(data) == {"cats/a.png": b"1", "dogs/b.png": b"2"}
    before = version(data)
    (data / "owls").mkdir()
    assert version(data) != before


def test_a_version_follows_content_and_not_times_or_places(tmp_path):
    first, second = (write(tmp_path / name, {"a.png": b"1"}) for name in "ab")
    os.utime(first / "a.png", (0, 0))
    assert version(first) == version(second)
    before = version(first), version(first / "a.png")
    os.utime(write(first, {"a.png": b"2"}) / "a.png", (0, 0))
    assert not {version(first), version(first / "a.png")} & set(before)


def test_a_hard_link_in_a_tar_is_a_file_like_any_other(tmp_path):
    folder = write(tmp_path / "data", {"a.png": b"1"})
    os.link(folder / "a.png", folder / "b.png")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(folder, ".")
    assert images_in(tmp_path / "a.tar") == {"a.png": b"1", "b.png": b"1"}


@pytest.mark.parametrize(
    "make", [lambda path: os.mkfifo(path), lambda path: path.symlink_to("gone")]
)
def test_a_pipe_or_a_broken_link_is_named(tmp_path, make):
    make(tmp_path / "a.png")
    with pytest.raises(DataError, match=r"a\.png: it is a broken link, or not a regular file"):
        images_in(tmp_path)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_cut_archive_is_named(tmp_path, kind):
    folder = write(tmp_path / "data", {"a.png": np.random.default_rng(0).bytes(50_000)})
    path = Path(shutil.make_archive(tmp_path / "a", kind, folder))
    path.write_bytes(path.read_bytes()[:30_000])
    with pytest.raises(DataError, match=f"Cannot read .*{path.name}"):
        images_in(path)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MOST_FILES", 2, "holds more than 2 files"),
        ("MOST_FILE_BYTES", 99, r"\.png is over the limit of 99 bytes"),
        ("MOST_ARCHIVE_BYTES", 299, "unpacks to over the limit of 299 bytes"),
    ],
)
def test_a_limit_is_refused_before_any_file_is_given(
    tmp_path, monkeypatch, kind, limit, value, message
):
    folder = write(tmp_path / "data", {f"{number}.png": bytes(100) for number in range(3)})
    path = Path(shutil.make_archive(tmp_path / "a", kind, folder))
    monkeypatch.setattr(files, limit, value + 1)
    assert len(images_in(path)) == 3
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(DataError, match=message):
        next(read_files(path, is_image))
