"""Gates on a torch model's accuracy and loss: ``claimbench gate examples/torch_suite.py``."""

import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch import nn
from torch.nn.functional import cross_entropy

from claimbench import Split, Suite, above

suite = Suite("torch-mlp")


@suite.dataset
def digits(seed):
    x, y = load_digits(return_X_y=True)
    parts = train_test_split(x.astype("float32") / 16, y, stratify=y, random_state=seed)
    return Split(*map(torch.tensor, parts))


@suite.experiment(digits, seeds=10)
def mlp(data):
    """One hidden layer, trained on the full batch. claimbench seeds torch before each run."""
    model = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(80):
        optimiser.zero_grad()
        cross_entropy(model(data.x_train), data.y_train).backward()
        optimiser.step()
    logits = model(data.x_test)
    return {
        "accuracy": logits.argmax(dim=1) == data.y_test,
        "loss": cross_entropy(logits, data.y_test, reduction="none"),
    }


suite.claim("accurate", "The MLP is over 95% accurate.", mlp["accuracy"], above(0.95))
suite.gate(mlp, "accuracy")
suite.gate(mlp, "loss", min_drop=0.05)
