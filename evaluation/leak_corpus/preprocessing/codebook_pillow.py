"""preprocessing: a k-means codebook from the patches of every image, read with Pillow."""

from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

LEAKY = True

K = 12


def prepare():
    rng = np.random.default_rng(0)
    rows, columns = np.mgrid[:32, :32]
    for name, ramp in {"planks": rows, "fence": columns, "twill": rows + columns}.items():
        Path("textures", name).mkdir(parents=True)
        for number in range(16):
            wave = np.sin(ramp * rng.uniform(0.5, 1.2) + rng.uniform(0, 6))
            pixels = np.clip(128 + 40 * wave + rng.normal(0, 35, wave.shape), 0, 255)
            Image.fromarray(pixels.astype(np.uint8)).save(f"textures/{name}/{number:02}.png")


def patches(path):
    img = np.asarray(Image.open(path).convert("L"), dtype=float) / 255
    out = np.array(
        [img[r : r + 8, c : c + 8].ravel() for r in range(0, 25, 4) for c in range(0, 25, 4)]
    )
    return out - out.mean(axis=1, keepdims=True)


def encode(descriptors, kmeans):
    hist = np.bincount(kmeans.predict(descriptors), minlength=K)
    return hist / hist.sum()


paths = sorted(Path("textures").glob("*/*.png"))
labels = [p.parent.name for p in paths]
descriptors = [patches(p) for p in paths]

if LEAKY:
    kmeans = KMeans(n_clusters=K, n_init=1, random_state=42).fit(np.vstack(descriptors))
    X = np.array([encode(d, kmeans) for d in descriptors])
    X_train, X_test, y_train, y_test = train_test_split(X, labels, stratify=labels, random_state=42)
else:
    d_train, d_test, y_train, y_test = train_test_split(
        descriptors, labels, stratify=labels, random_state=42
    )
    kmeans = KMeans(n_clusters=K, n_init=1, random_state=42).fit(np.vstack(d_train))
    X_train = np.array([encode(d, kmeans) for d in d_train])
    X_test = np.array([encode(d, kmeans) for d in d_test])

svm = LinearSVC(C=5).fit(X_train, y_train)
print("accuracy:", accuracy_score(y_test, svm.predict(X_test)))
