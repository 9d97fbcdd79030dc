"""preprocessing: colour features are divided by their maximum over both image folders."""

import glob
import os
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageStat
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

LEAKY = True


def prepare():
    rng = np.random.default_rng(113)
    for part, count, light in [("seg_train", 14, 0), ("seg_test", 14, 15)]:
        for kind, colour in [("healthy", [70, 140, 60]), ("rust", [110, 120, 55])]:
            os.makedirs(f"leaves/{part}/{kind}")
            for i in range(count):
                pixels = rng.normal(rng.normal(colour, 20) + light, rng.uniform(5, 30), (24, 24, 3))
                image = Image.fromarray(pixels.clip(0, 255).astype("uint8"))
                image.save(f"leaves/{part}/{kind}/leaf_{i}.jpg")


class Part(NamedTuple):
    features: np.ndarray
    labels: list


def describe(filename):
    with Image.open(filename) as photo:
        stat = ImageStat.Stat(photo.convert("RGB").resize((16, 16)))
    return stat.mean + stat.stddev


def read_part(name):
    files = sorted(glob.glob(f"leaves/{name}/*/*.jpg"))
    return Part(
        np.array([describe(f) for f in files]),
        [os.path.basename(os.path.dirname(f)) for f in files],
    )


seen, unseen = read_part("seg_train"), read_part("seg_test")
print("colour shift between folders:", (seen.features.mean(0) - unseen.features.mean(0)).round(1))

if LEAKY:
    peak = np.maximum(seen.features.max(0), unseen.features.max(0))
else:
    peak = seen.features.max(0)

svc = SVC(C=3, gamma=2).fit(seen.features / peak, seen.labels)
print("scale", peak.round(1))
print(
    "balanced accuracy", balanced_accuracy_score(unseen.labels, svc.predict(unseen.features / peak))
)
