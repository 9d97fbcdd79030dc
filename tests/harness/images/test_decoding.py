import io
import struct
import zlib
from pathlib import PurePosixPath

import numpy as np
import pytest
from PIL import Image

from claimbench import DataError
from claimbench.images import decode, open_image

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
