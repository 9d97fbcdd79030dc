"""A gate on a script that is run as a command: ``claimbench gate examples/command_suite.py``."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from claimbench import Split, Suite, above

suite = Suite("script")
SCRIPT = Path(__file__).with_name("train.py")


@suite.dataset
def digits(seed):
    x, y = load_digits(return_X_y=True)
    return Split(*train_test_split(x, y, stratify=y, random_state=seed))


@suite.experiment(digits, seeds=5)
def nearest_neighbour(data, workdir):
    """train.py gets no test labels, so it cannot leak them."""
    np.savez(workdir / "data.npz", x_train=data.x_train, y_train=data.y_train, x_test=data.x_test)
    subprocess.run([sys.executable, SCRIPT, "data.npz", "predictions.npy"], cwd=workdir, check=True)
    return {"accuracy": np.load(workdir / "predictions.npy") == data.y_test}


suite.claim("accurate", "It is over 97% accurate.", nearest_neighbour["accuracy"], above(0.97))
suite.gate(nearest_neighbour, "accuracy")
