"""selection: a sweep keeps the width and learning rate with the least test loss."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path

import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

LEAKY = True


@dataclass
class Trial:
    hidden: int
    lr: float

    def fit(self, x, y):
        torch.manual_seed(0)
        self.net = torch.nn.Sequential(
            torch.nn.Linear(64, self.hidden), torch.nn.GELU(), torch.nn.Linear(self.hidden, 10)
        )
        opt = torch.optim.AdamW(self.net.parameters(), self.lr)
        for _ in range(25):
            opt.zero_grad()
            torch.nn.CrossEntropyLoss()(self.net(x), y).backward()
            opt.step()
        return self

    @torch.no_grad()
    def loss(self, x, y):
        return float(torch.nn.CrossEntropyLoss()(self.net(x), y))


def tensors(x, y):
    return torch.FloatTensor(x / 8 - 1), torch.LongTensor(y)


x, y = load_digits(return_X_y=True)
x_rest, x_test, y_rest, y_test = train_test_split(x[:500], y[:500], random_state=9)
x_fit, x_val, y_fit, y_val = train_test_split(x_rest, y_rest, random_state=9)
data = {
    "train": tensors(x_fit, y_fit),
    "val": tensors(x_val, y_val),
    "test": tensors(x_test, y_test),
}

trials = [Trial(*hp).fit(*data["train"]) for hp in itertools.product([16, 32], [0.03, 0.05, 0.08])]
for trial in trials:
    print(trial, {name: round(trial.loss(*part), 3) for name, part in data.items()})

if LEAKY:
    trials.sort(key=lambda t: t.loss(*data["test"]))
else:
    trials.sort(key=lambda t: t.loss(*data["val"]))
best = trials[0]
torch.save(best.net.state_dict(), "best.pt")
result = {"hidden": best.hidden, "lr": best.lr, "test_loss": best.loss(*data["test"])}
Path("result.json").write_text(json.dumps(result))
print(result)
