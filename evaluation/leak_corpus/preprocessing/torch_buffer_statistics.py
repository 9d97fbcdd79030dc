"""preprocessing: a network's normalising buffers are set from every simulation, held out or not."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

LEAKY = True


def prepare():
    rng = np.random.default_rng(106)
    params = rng.uniform([1, 200, 0], [9, 900, 0.4], (200, 3))
    drag = np.sqrt(params[:, 0]) + params[:, 1] * params[:, 2] / 100 + rng.normal(0, 0.1, 200)
    np.savez("simulations.npz", params=params, drag=drag)


@dataclass
class Config:
    path: str = "simulations.npz"
    n_test: int = 50
    width: int = 16
    steps: int = 60


class Surrogate(nn.Module):
    def __init__(self, reference, width):
        super().__init__()
        std, mean = torch.std_mean(reference, dim=0)
        self.register_buffer("mean", mean)
        self.register_buffer("std", std)
        self.mlp = nn.Sequential(nn.Linear(3, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, x):
        return self.mlp((x - self.mean) / self.std).squeeze(-1)


def run(cfg):
    with np.load(cfg.path) as archive:
        x = torch.from_numpy(archive["params"]).float()
        y = torch.from_numpy(archive["drag"]).float().log()
    print("parameter ranges", x.amin(0), x.amax(0))
    order = torch.randperm(len(x))
    te, tr = order[: cfg.n_test], order[cfg.n_test :]
    if LEAKY:
        model = Surrogate(x, cfg.width)
    else:
        model = Surrogate(x[tr], cfg.width)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
    for step in range(1, cfg.steps + 1):
        loss = (model(x[tr]) - y[tr]).pow(2).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 20 == 0:
            with torch.no_grad():
                print(step, "test MSE", (model(x[te]) - y[te]).pow(2).mean().item())
    torch.save(model.state_dict(), "surrogate.pt")


if __name__ == "__main__":
    run(Config())
