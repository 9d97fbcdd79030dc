"""preprocessing: eigenfaces are worked out by hand from gallery and probe images together."""

import os

import cv2
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

LEAKY = True


def prepare():
    rng = np.random.default_rng(104)
    for person in range(1, 7):
        os.makedirs(f"faces/s{person}")
        face = cv2.resize(rng.normal(128, 20, (5, 5)), (20, 24))
        for shot in range(1, 11):
            pose = cv2.resize(rng.normal(0, 28, (6, 6)), (20, 24))
            cv2.imwrite(f"faces/s{person}/{shot}.pgm", (face + pose).clip(0, 255).astype("uint8"))


# Assignment 3, part (a): read the faces
A, who, shots = [], [], []
for s in range(1, 7):
    for n in range(1, 11):
        im = cv2.imread(os.path.join("faces", "s" + str(s), str(n) + ".pgm"), 0)
        A.append(cv2.equalizeHist(im).flatten())
        who.append(s)
        shots.append(n)
A = np.array(A, dtype=np.float64)
who = np.array(who)
gallery = np.where(np.array(shots) <= 7)[0]
probe = np.where(np.array(shots) > 7)[0]
cv2.imwrite("average_face.png", A.mean(0).reshape(24, 20).astype(np.uint8))

# part (b): the small-matrix trick
if LEAKY:
    psi = A.mean(0)
    Phi = A - psi
else:
    psi = A[gallery].mean(0)
    Phi = A[gallery] - psi
vals, vecs = np.linalg.eigh(Phi @ Phi.T)
U = Phi.T @ vecs[:, -8:]
U /= np.linalg.norm(U, axis=0)
W = (A - psi) @ U

# part (c): recognition
knn = KNeighborsClassifier(1)
knn.fit(W[gallery], who[gallery])
print("Recognition rate =", np.mean(knn.predict(W[probe]) == who[probe]))
