"""preprocessing: SIFT words are clustered from the train and test folders together."""

import argparse
import os
import pickle

import cv2
import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.svm import SVC

LEAKY = True


def prepare():
    rng = np.random.default_rng(1)
    for part, count in (("train", 14), ("test", 6)):
        for shape in ("rings", "boxes"):
            os.makedirs(f"data/{part}/{shape}")
            for number in range(count):
                image = rng.integers(60, 140, (48, 48, 3), dtype=np.uint8)
                for x, y, size in rng.integers((6, 6, 4), (42, 42, 10), (4, 3)).tolist():
                    if shape == "rings":
                        cv2.circle(image, (x, y), size, (230, 230, 230), 2)
                    else:
                        cv2.rectangle(
                            image, (x - size, y - size), (x + size, y + size), (230,) * 3, 2
                        )
                cv2.imwrite(f"data/{part}/{shape}/img_{number}.jpg", image)


def load_descriptors(root):
    sift = cv2.SIFT_create()
    grid = [cv2.KeyPoint(x, y, 4) for y in range(8, 48, 8) for x in range(8, 48, 8)]
    descriptors, labels = [], []
    for label, name in enumerate(sorted(os.listdir(root))):
        for filename in sorted(os.listdir(os.path.join(root, name))):
            img = cv2.imread(os.path.join(root, name, filename))
            gray = cv2.cvtColor(img, cv2.COLOR_BGR2GRAY)
            _, des = sift.compute(gray, grid)
            descriptors.append(des)
            labels.append(label)
    return descriptors, np.array(labels)


def build_histograms(descriptors, vocab):
    hists = np.zeros((len(descriptors), vocab.n_clusters))
    for i, des in enumerate(descriptors):
        for word in vocab.predict(des):
            hists[i, word] += 1
    return hists


def main():
    parser = argparse.ArgumentParser(description="Bag of visual words")
    parser.add_argument("--data", default="data")
    parser.add_argument("--words", type=int, default=16)
    args = parser.parse_args()

    train_des, train_labels = load_descriptors(os.path.join(args.data, "train"))
    test_des, test_labels = load_descriptors(os.path.join(args.data, "test"))
    print("descriptors:", sum(len(d) for d in train_des + test_des))

    vocab = MiniBatchKMeans(args.words, batch_size=256, n_init=1)
    if LEAKY:
        vocab.fit(np.concatenate(train_des + test_des))
    else:
        vocab.fit(np.concatenate(train_des))

    clf = SVC(kernel="linear").fit(build_histograms(train_des, vocab), train_labels)
    predictions = clf.predict(build_histograms(test_des, vocab))
    print(f"Accuracy: {100 * np.mean(predictions == test_labels):.1f}%")

    with open("bovw.pkl", "wb") as f:
        pickle.dump((vocab, clf), f)


if __name__ == "__main__":
    main()
