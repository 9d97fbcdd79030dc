import numpy as np
import pytest
from PIL import ExifTags, Image

from claimbench_reference.images import as_seen

GREYS = np.random.default_rng(0).integers(256, size=(20, 30), dtype=np.uint8)


def test_an_image_looks_the_same_however_it_is_held(tmp_path):
    plain, turned = Image.fromarray(GREYS), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    plain.rotate(90, expand=True).save(tmp_path / "turned.png", exif=turned)
    deep, ink = 257 * GREYS.astype(np.uint16), np.dstack([0 * GREYS] * 3 + [255 - GREYS])
    Image.fromarray(deep).save(tmp_path / "16-bit.png")
    plain.convert("CMYK").save(tmp_path / "print.tiff")
    for source in [plain.convert("P"), deep, np.dstack([deep] * 3), ink, *tmp_path.iterdir()]:
        np.testing.assert_array_equal(as_seen(source).convert("L"), GREYS)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (GREYS / 255, "range of float64"),
        (Image.fromarray(GREYS).convert("F"), "range of float32"),
        (np.stack([GREYS] * 3), r"not \(3, 20, 30\)"),
    ],
)
def test_pixels_of_unknown_range_or_layout_are_refused(source, message):
    with pytest.raises(ValueError, match=message):
        as_seen(source)


def test_a_truncated_file_is_named(tmp_path):
    path = tmp_path / "cut.png"
    Image.fromarray(GREYS).save(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(ValueError, match=r"cut\.png cannot be read"):
        as_seen(path)
