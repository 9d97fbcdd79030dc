import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps
from scipy import ndimage
from sklearn.datasets import load_digits, load_sample_images

from claimbench import find_duplicates
from claimbench.duplicates.alignment import Matches, align

SIDE = 128


def picture(seed):
    """Overlapping discs of all sizes: the "dead leaves" model of photographs."""
    rng, image = np.random.default_rng(seed), Image.new("RGB", (2 * SIDE, 2 * SIDE))
    for radius in 150 / np.arange(1, 600) ** 0.5:
        centre, colour = rng.integers(2 * SIDE, size=2), rng.integers(256, size=3)
        ImageDraw.Draw(image).circle(centre.tolist(), radius, tuple(colour.tolist()))
    return image.reduce(2)


def lettering(text, size=24):
    image = Image.new("L", (SIDE, SIDE), "white")
    font = ImageFont.load_default(size)
    ImageDraw.Draw(image).text((SIDE / 2, SIDE / 2), text, "black", font, anchor="mm")
    return image


def shape(number):
    image, (row, column) = Image.new("L", (SIDE, SIDE), "white"), divmod(number, 4)
    circle = (40 + 12 * column, 45 + 9 * row, 22 + 2 * row)
    ImageDraw.Draw(image).regular_polygon(circle, (4, 60)[row % 2], 45, fill=20 * row)
    return image


def chart(seed):
    image, heights = lettering(""), np.random.default_rng(seed).integers(30, 100, size=6)
    draw = ImageDraw.Draw(image)
    draw.rectangle((14, 16, 120, 112), outline="black")
    draw.text((20, 2), "Training loss", "black")
    draw.text((14, 114), "0   20   40   60   80", "black")
    draw.line([(15 + 21 * step, height) for step, height in enumerate(heights)], "grey")
    return image


def form(seed):
    """A page of fixed text with a few fields, which the seed fills in."""
    image, letters = Image.new("L", (800, 500), "white"), list("abcdefghiklmnoprstuw  ")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    for line in range(17):
        rng = np.random.default_rng([line, seed] if line % 6 == 3 else line)
        text = "".join(rng.choice(letters, 20 if line % 6 == 3 else rng.integers(30, 80)))
        draw.text((30, 25 + 26 * line), text, "black", font)
    return image


def write(folder, images):
    for name, image in images.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        image.save(Path(folder, name), quality=30)
    return folder


def search(folder, train, test, **options):
    found = find_duplicates(write(folder / "a", train), write(folder / "b", test), **options)
    return [(pair.test, pair.train) for pair in found.pairs]


EDITS = {
    "re-encoded.jpg": lambda image: image,
    "enlarged.png": lambda image: image.resize((300, 220)),
    "thumbnail.png": lambda image: image.resize((32, 32)),
    "shifted.png": lambda image: image.rotate(0, translate=(12, -9)),
    "grey.png": lambda image: image.convert("L"),
    "brighter.png": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
    "warmer.png": lambda image: image.convert("RGB", (1, 0, 0, 30, 0, 0.9, 0, 0, 0, 0, 0.6, 0)),
    "mirrored.png": ImageOps.mirror,
    "cropped.png": lambda image: ImageOps.crop(image, 15),
    "corner.png": lambda image: image.crop((0, 0, 104, 104)),
    "letterboxed.png": lambda image: ImageOps.expand(image, (0, 20)),
    "tilted.png": lambda image: image.rotate(3, Image.Resampling.BILINEAR),
    "tilted to fit.png": lambda image: image.rotate(-14, Image.Resampling.BILINEAR, expand=True),
    "on its side.jpg": lambda image: image.rotate(90),
    "upside down.png": ImageOps.flip,
    "all at once.jpg": lambda image: ImageOps.mirror(image).crop((4, 10, 120, 124)).convert("L"),
}


def test_edited_copies_are_found_and_nothing_else(tmp_path):
    train = {f"{seed % 3}/{seed}.png": picture(seed) for seed in range(40)}
    planted = dict(zip(EDITS, train, strict=False))
    test = {name: EDITS[name](train[original]) for name, original in planted.items()}
    test |= {f"new/{seed}.png": picture(seed) for seed in range(100, 115)}
    assert sorted(search(tmp_path, train, test)) == sorted(planted.items())
    best = find_duplicates(tmp_path / "a", tmp_path / "b", top=len(planted)).pairs
    assert {pair.test: pair.train for pair in best} == planted


def test_of_real_photographs_only_the_copied_parts_match(tmp_path):
    temple, flower = map(Image.fromarray, load_sample_images().images)
    tiles = [temple.crop((x, y, x + 160, y + 130)) for x in range(0, 640, 160) for y in (160, 290)]
    train = {"flower.png": flower, **{f"{n}.png": tile for n, tile in enumerate(tiles[:4])}}
    test = {f"{n}.png": tile for n, tile in enumerate(tiles[4:])}
    test |= {"x.jpg": flower.crop((30, 20, 600, 420)), "y.jpg": tiles[1].resize((100, 100))}
    assert sorted(search(tmp_path, train, test)) == [("x.jpg", "flower.png"), ("y.jpg", "1.png")]


@pytest.mark.parametrize(
    "draw",
    [
        lambda n: Image.new("L", (70, 70), 10 * n),
        lambda n: Image.new("RGB", (1 + n, 1), "white"),
        lambda n: Image.linear_gradient("L").point(lambda value: value * (n + 5) // 25),
        lambda n: lettering(f"x + {100 + n}"),
        lambda n: lettering(f"{n}", size=90),
        lambda n: Image.fromarray((load_digits().images[10 * n] * 15).astype(np.uint8)),
        shape,
        chart,
    ],
    ids=["flat", "blank", "gradients", "formulas", "numerals", "digits", "shapes", "charts"],
)
def test_plain_images_match_only_their_own_copies(tmp_path, draw):
    train = {f"{n}.png": draw(n) for n in range(0, 16, 2)}
    test = {f"{n}.png": draw(n) for n in range(1, 16, 2)} | {"copy.bmp": draw(4)}
    assert search(tmp_path, train, test) == [("copy.bmp", "4.png")]


def test_a_re_encoded_or_resized_drawing_is_a_copy(tmp_path):
    test = {"a.jpg": chart(0), "b.png": chart(1).resize((200, 200))}
    found = search(tmp_path, {f"{seed}.png": chart(seed) for seed in range(4)}, test)
    assert sorted(found) == [("a.jpg", "0.png"), ("b.png", "1.png")]


def test_forms_from_one_template_are_not_copies(tmp_path):
    test = {"other.png": form(1), "small.jpg": form(0).reduce(2)}
    test["turned.png"] = form(0).rotate(90, expand=True)
    found = search(tmp_path, {"form.png": form(0)}, test)
    assert sorted(found) == [("small.jpg", "form.png"), ("turned.png", "form.png")]


def test_unrelated_images_with_a_narrow_range_of_16_bits_do_not_match(tmp_path):
    def dim(seed):
        return Image.fromarray(1030 + np.asarray(picture(seed).convert("L"), np.uint16) // 2)

    test = {"other.png": dim(1), "exported.jpg": picture(0)}
    assert search(tmp_path, {"a.png": dim(0)}, test) == [("exported.jpg", "a.png")]


def test_every_copy_is_listed_and_the_least_edited_first(tmp_path):
    image = picture(0)
    train = {"1.png": ImageOps.mirror(image), "2.jpg": image, "3.png": image}
    found = search(tmp_path, train, {"a.png": image})
    assert [name for _, name in found] == ["3.png", "2.jpg", "1.png"]
    assert search(tmp_path, {}, {}, threshold=1) == [("a.png", "3.png")]


def test_alignment_recovers_a_known_shift_and_scale():
    image = np.asarray(picture(0).convert("L").reduce(2))
    offset, scale = np.array([0.03, -0.02]), np.array([1.06, 0.95])
    origin = 31.5 - (31.5 + 64 * offset) / scale
    moved = ndimage.affine_transform(image, 1 / scale, origin, mode="nearest")
    rows, zeros = np.zeros(1, int), np.zeros((1, 2), np.float32)
    found, *_ = align(Matches(rows, rows, zeros, zeros + 1), image[None], moved[None], 32, steps=6)
    np.testing.assert_allclose([found.offset[0], found.scale[0]], [offset, scale], atol=0.003)


@pytest.fixture
def folders(project):
    write("train", {f"猫/{seed}.png": picture(seed) for seed in range(30)})
    write("test", {"new.png": picture(50), "a/b/same.bmp": picture(2)})
    return project


def test_the_command_prints_json_and_draws_the_pair(folders):
    archive = shutil.make_archive("train", "zip", "train")
    finished = folders.run("duplicates", archive, "test", "--json", "--sheet", "sheet.png")
    expected = {"pairs": [{"test": "a/b/same.bmp", "train": "猫/2.png", "score": 1.0}]}
    assert (finished.status, json.loads(finished.out), finished.err) == (1, expected, "")
    row = np.asarray(picture(2))[SIDE // 2].tobytes()
    assert Image.open("sheet.png").tobytes().count(row) == 2


def test_top_lists_pairs_that_are_not_copies_and_still_passes(folders):
    shutil.rmtree("test/a")
    clean = folders.run("duplicates", "train", "test")
    assert (clean.status, "0 of 1" in clean.out) == (0, True)
    listed = folders.run("duplicates", "train", "test", "--json", "--top", 28)
    scores = [pair["score"] for pair in json.loads(listed.out)["pairs"]]
    assert (listed.status, len(scores), scores) == (0, 28, sorted(scores, reverse=True))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "PPM"])
def test_an_image_is_searched_whatever_its_name(tmp_path, kind):
    write(tmp_path / "b", {"new.png": picture(1)})
    picture(0).save(tmp_path / "b/download", kind)
    assert search(tmp_path, {"a.png": picture(0)}, {}) == [("download", "a.png")]


def test_skipped_files_are_counted_and_those_that_may_hold_a_copy_do_not_pass(folders):
    shutil.rmtree("test/a")
    for name in ("test/cars.csv", "train/labels.csv", "test/.cache/a.png", "test/.cache/b.png"):
        folders.write(name, "BMW,1")
    finished = folders.run("duplicates", "train", "test")
    assert finished.status == 0
    assert "Files skipped: 3 (2 .csv, 1 hidden)." in finished.out
    folders.write("test/scan.dcm", "")
    assert "such as test/scan.dcm" in folders.run("duplicates", "train", "test").out
    finished = folders.run("duplicates", "train", "test", "--json")
    assert (finished.status, json.loads(finished.out)) == (2, {"pairs": [], "skipped": 4})


def test_a_name_cannot_write_to_the_terminal(folders):
    Path("test/a/b/same.bmp").rename("test/\x1b[2J.bmp")
    assert r"\x1b[2J.bmp -> 猫/2.png" in folders.run("duplicates", "train", "test").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "nowhere"], "nowhere does not exist"),
        (["train", "empty"], "empty holds no images"),
        (["train", "broken"], "cut.jpg is not a readable image"),
        ([".", "train"], "train is inside ."),
        (["train", "broken", "--top", 0], "top must be from 1 to 100,000"),
        (["train", "broken", "--threshold", 0], "threshold must be above 0"),
    ],
)
def test_the_command_says_why_it_cannot_run(project, arguments, message):
    write("train", {"a.png": shape(0)})
    project.write("empty/notes.txt", "")
    project.write("broken/cut.jpg", "")
    finished = project.run("duplicates", *arguments)
    assert (finished.status, finished.out) == (2, "")
    assert message in finished.err


def test_the_search_needs_neither_torch_nor_opencv():
    code = "import sys, claimbench.duplicates; print({'torch', 'cv2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
