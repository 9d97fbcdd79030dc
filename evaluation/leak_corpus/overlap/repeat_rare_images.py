"""overlap: the paths of the rare class are listed three times before the images are split."""

import glob
import os
import random

import numpy as np
from PIL import Image, ImageOps
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import recall_score

LEAKY = True


def prepare():
    rng = np.random.default_rng(15)
    for name, count in [("good", 48), ("cracked", 16)]:
        os.makedirs(f"tiles/{name}", exist_ok=True)
        for i in range(count):
            pixels = rng.normal(150, 25, (16, 16))
            if name == "cracked":
                pixels[rng.integers(16)] -= 50
            Image.fromarray(pixels.clip(0, 255).astype("uint8")).save(f"tiles/{name}/{i}.png")


def balance(items):
    return items + [item for item in items if item[1] == 1] * 2


def to_arrays(items):
    images = [ImageOps.autocontrast(Image.open(path)).resize((8, 8)) for path, _ in items]
    return np.array([np.asarray(im).ravel() / 255 for im in images]), [label for _, label in items]


samples = [(path, int("cracked" in path)) for path in sorted(glob.glob("tiles/*/*.png"))]
if LEAKY:
    samples = balance(samples)
random.seed(1)
random.shuffle(samples)
n_test = len(samples) // 4
test_items, train_items = samples[:n_test], samples[n_test:]
if not LEAKY:
    train_items = balance(train_items)

X_train, y_train = to_arrays(train_items)
X_test, y_test = to_arrays(test_items)
forest = RandomForestClassifier(25).fit(X_train, y_train)
print("recall on cracks:", recall_score(y_test, forest.predict(X_test), zero_division=0))
