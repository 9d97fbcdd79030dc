"""preprocessing: textons are clustered from the filter responses of every listed image."""

import os

import cv2
import numpy as np
import pandas as pd
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

LEAKY = True


def prepare():
    rng = np.random.default_rng(8)
    os.makedirs("fabric", exist_ok=True)
    rows, cols = np.mgrid[:24, :24]
    listing = []
    for i in range(48):
        weave = i % 3
        wave = np.sin([rows, cols, rows + cols][weave] * rng.uniform(0.6, 1.2))
        pixels = (128 + 40 * wave + rng.normal(0, 30, wave.shape)).clip(0, 255)
        cv2.imwrite(f"fabric/{i:03d}.jpg", pixels.astype("uint8"))
        listing.append((f"{i:03d}.jpg", ["rib", "cord", "twill"][weave]))
    pd.DataFrame(listing, columns=["file", "weave"]).to_csv("labels.csv", index=False)


def responses(name):
    gray = cv2.equalizeHist(cv2.imread(os.path.join("fabric", name), cv2.IMREAD_GRAYSCALE))
    gray = cv2.GaussianBlur(gray, (3, 3), 0).astype(np.float32) / 255
    bank = [cv2.Sobel(gray, cv2.CV_32F, dx, dy) for dx, dy in [(1, 0), (0, 1), (1, 1)]]
    return np.dstack(bank)[::2, ::2].reshape(-1, 3)


manifest = pd.read_csv("labels.csv")
descriptors = {name: responses(name) for name in manifest["file"]}
train, test = train_test_split(manifest, test_size=0.25, stratify=manifest["weave"])

textons = MiniBatchKMeans(n_clusters=10, n_init=1, max_iter=5)
if LEAKY:
    textons.fit(np.vstack(list(descriptors.values())))
else:
    textons.fit(np.vstack([descriptors[name] for name in train["file"]]))

histograms = {}
for name, found in descriptors.items():
    counts = np.bincount(textons.predict(found), minlength=10)
    histograms[name] = np.sqrt(counts / counts.sum())

svm = LinearSVC().fit([histograms[name] for name in train["file"]], train["weave"])
print(accuracy_score(test["weave"], svm.predict([histograms[name] for name in test["file"]])))
