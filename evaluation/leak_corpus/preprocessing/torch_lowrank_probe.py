"""preprocessing: a linear probe is trained on principal components of all simulated spectra."""

import numpy as np
import torch
import torch.nn.functional as F

LEAKY = True

rng = np.random.RandomState(12)
kind = rng.randint(3, size=210)
bands = np.linspace(0, 1, 30)
peaks = np.exp(-((bands - 0.3 - 0.15 * kind[:, None]) ** 2) / 0.02)
spectra = torch.tensor(peaks + rng.normal(0, 0.5, peaks.shape), dtype=torch.float32)
target = torch.tensor(kind)

spectra = F.normalize(spectra, dim=1)
train_rows, test_rows = torch.randperm(len(spectra)).split([160, 50])

if LEAKY:
    _, _, basis = torch.pca_lowrank(spectra, q=4)
else:
    _, _, basis = torch.pca_lowrank(spectra[train_rows], q=4)
codes = spectra @ basis

probe = torch.nn.Linear(4, 3)
optimizer = torch.optim.AdamW(probe.parameters(), lr=0.1)
for _ in range(10):
    for batch in train_rows.split(40):
        F.cross_entropy(probe(codes[batch]), target[batch]).backward()
        optimizer.step()
        optimizer.zero_grad()

with torch.inference_mode():
    guesses = probe(codes[test_rows]).argmax(dim=-1)
print("probe accuracy:", guesses.eq(target[test_rows]).float().mean().item())
