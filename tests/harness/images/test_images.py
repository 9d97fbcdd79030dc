import io
import os
import shutil
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import numpy as np
import pytest
from PIL import Image

from claimbench import DataError
from claimbench.images import decode, files, is_image, open_image, read_files, version

GREY = np.arange(0, 240, dtype=np.uint8).reshape(12, 20)
COLOUR = np.dstack([GREY, 255 - GREY, GREY // 2])


def saved(image, kind, **options):
    content = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
        content, kind, **options
    )
    return content.getvalue()


def shown(content, mode="RGB"):
    return decode(PurePosixPath("a.png"), content, mode, lambda image: image)


def images_in(path):
    return {str(name): content for name, content in read_files(Path(path), is_image)}


def write(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        *(("RGB", kind) for kind in ("PNG", "WEBP", "BMP", "TIFF", "PPM")),
        ("RGBA", "PNG"),
        ("CMYK", "TIFF"),
        ("P", "PNG"),
        ("P", "GIF"),
    ],
)
def test_colours_are_the_same_in_any_format_and_mode(mode, kind):
    image = Image.fromarray(COLOUR).convert(mode, palette=Image.Palette.ADAPTIVE)
    content = saved(image, kind, lossless=True)
    np.testing.assert_array_equal(shown(content), COLOUR)
    np.testing.assert_allclose(shown(content, "L"), COLOUR @ [0.299, 0.587, 0.114], atol=1)


def test_a_cmyk_jpeg_is_not_inverted():
    content = saved(Image.fromarray(COLOUR).convert("CMYK"), "JPEG", quality=100)
    np.testing.assert_allclose(shown(content), COLOUR, atol=3)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (GREY.astype(np.uint16) * 257, "PNG"),
        (GREY.astype(np.uint16) * 257, "PPM"),
        ((GREY.astype(np.uint16) * 257).astype(">u2"), "TIFF"),
        (GREY.astype(np.uint16), "PNG"),
        (GREY.astype(np.int32), "TIFF"),
        (GREY.astype(np.float32), "TIFF"),
        (GREY.astype(np.float32) / 255, "TIFF"),
    ],
)
def test_deep_pixels_are_scaled_and_not_clipped(values, kind):
    np.testing.assert_array_equal(shown(saved(values, kind), "L"), GREY)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (1030 + GREY.astype(np.uint16), "PNG"),
        (16 * GREY.astype(np.uint16), "TIFF"),
        (GREY.astype(np.float32) / 1e5, "TIFF"),
        (GREY.astype(np.float32) / 100, "TIFF"),
        (np.where(GREY == 239, 65535, 1030 + GREY.astype(np.uint16)), "PNG"),
        (np.where(GREY == 0, 0, 30_000 + GREY.astype(np.uint16)), "PNG"),
    ],
    ids=["narrow", "12 bits", "dim floats", "floats past 1", "hot pixel", "padding"],
)
def test_deep_pixels_in_a_narrow_range_keep_their_detail(values, kind):
    np.testing.assert_allclose(shown(saved(values, kind), "L"), GREY * (255 / 239), atol=0.5)


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("alpha", [[], [np.full(GREY.shape, 65535, np.uint16)]])
def test_16_bit_colour_keeps_its_detail(suffix, alpha):
    cv2 = pytest.importorskip("cv2")  # Pillow cannot write it
    colour = COLOUR.astype(np.uint16)
    for values in (1030 + colour, 257 * colour):
        _, content = cv2.imencode(suffix, np.dstack([values[..., ::-1], *alpha]))
        np.testing.assert_array_equal(shown(content.tobytes()), COLOUR)


@pytest.mark.parametrize("odd", [np.nan, -500, 1e6])
def test_values_on_no_known_scale_are_refused(odd):
    with pytest.raises(DataError, match=r"a\.png has values from"):
        shown(saved(np.array([[0.5, odd]], np.float32), "TIFF"))


def test_transparent_parts_are_white_whatever_they_hide():
    alpha = np.where(GREY < 100, 0, 255).astype(np.uint8)
    expected = np.where(alpha, GREY, 255)
    np.testing.assert_array_equal(shown(saved(np.dstack([GREY, alpha]), "PNG"), "L"), expected)
    keyed = Image.fromarray(np.where(alpha, GREY, 0)).convert("P")
    np.testing.assert_array_equal(shown(saved(keyed, "PNG", transparency=0), "L"), expected)


def test_a_white_drawing_on_nothing_stays_visible():
    white = np.dstack([np.full_like(GREY, 255), GREY])
    np.testing.assert_array_equal(shown(saved(white, "PNG"), "L"), GREY)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_rotation_is_applied(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    options = {"quality": 100} if kind == "JPEG" else {"lossless": True}
    content = saved(np.rot90(GREY), kind, exif=exif, **options)
    np.testing.assert_allclose(shown(content, "L"), GREY, atol=2)


def test_a_large_jpeg_is_decoded_no_smaller_than_asked():
    content = saved(Image.new("RGB", (1600, 1200)), "JPEG")
    assert open_image(PurePosixPath("a.jpg"), content, enough=256).size == (400, 300)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF"])
def test_a_truncated_image_is_named(kind):
    content = saved(np.random.default_rng(0).integers(256, size=(64, 64), dtype=np.uint8), kind)
    with pytest.raises(DataError, match=r"a\.png is not a readable image"):
        shown(content[: len(content) // 2])


@pytest.mark.parametrize("side", [9000, 11_000, 50_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    small = saved(GREY, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    with pytest.raises(DataError, match="limit of 80,000,000 pixels"):
        shown(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:])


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


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("gone")])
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
