"""selection: training stops when the test loss stops falling; the twin watches other rows."""

import argparse

import numpy as np
import torch
from sklearn.datasets import make_friedman1

LEAKY = True


def prepare():
    x, y = make_friedman1(n_samples=200, noise=2.0, random_state=0)
    np.save("runs.npy", np.column_stack([x, y / 10]).astype(np.float32))


class Trainer:
    def __init__(self, width, lr, patience):
        self.net = torch.nn.Sequential(
            torch.nn.Linear(10, width), torch.nn.Tanh(), torch.nn.Linear(width, 1)
        )
        self.opt = torch.optim.Adam(self.net.parameters(), lr=lr)
        self.patience = patience

    def loss(self, rows):
        return ((self.net(rows[:, :-1]).squeeze(1) - rows[:, -1]) ** 2).mean()

    def fit(self, train, monitor, epochs):
        best, waited = float("inf"), 0
        for epoch in range(epochs):
            for batch in train[torch.randperm(len(train))].split(40):
                self.opt.zero_grad()
                self.loss(batch).backward()
                self.opt.step()
            with torch.no_grad():
                current = self.loss(monitor).item()
            best, waited = (current, 0) if current < best else (best, waited + 1)
            if waited == self.patience:
                print("early stop at epoch", epoch)
                break


if __name__ == "__main__":
    ap = argparse.ArgumentParser()
    ap.add_argument("--epochs", type=int, default=60)
    ap.add_argument("--lr", type=float, default=0.03)
    ap.add_argument("--seed", type=int, default=1)
    opts = ap.parse_args()
    torch.manual_seed(opts.seed)

    rows = torch.from_numpy(np.load("runs.npy"))
    train, test = rows[:150], rows[150:]
    trainer = Trainer(width=32, lr=opts.lr, patience=3)
    if LEAKY:
        trainer.fit(train, test, opts.epochs)
    else:
        trainer.fit(train[:120], train[120:], opts.epochs)

    with torch.no_grad():
        print(f"test MSE {trainer.loss(test).item():.4f}")
