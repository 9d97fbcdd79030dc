"""overlap: rare faults are repeated to balance the classes before the subsets are drawn."""

import numpy as np
import torch
import torch.nn.functional as F
from torch.utils.data import DataLoader, SubsetRandomSampler, TensorDataset

LEAKY = True


def prepare():
    rng = np.random.default_rng(117)
    fault = rng.random(180) < 0.2
    signal = rng.normal(size=(180, 16)) + 0.6 * fault[:, None] * np.sin(np.arange(16))
    np.savetxt("vibration.csv", np.c_[fault, signal], "%.4f", ",")


def balance(rows):
    return rows.repeat_interleave(1 + 3 * labels[rows])


torch.manual_seed(4)
table = torch.tensor(np.loadtxt("vibration.csv", delimiter=","), dtype=torch.float32)
labels, signals = table[:, 0].long(), table[:, 1:]
signals = (signals - signals.mean(1, keepdim=True)) / signals.std(1, keepdim=True)
dataset = TensorDataset(signals.unsqueeze(1), labels)

rows = torch.arange(len(dataset))
if LEAKY:
    rows = balance(rows)
train_rows, test_rows = rows[torch.randperm(len(rows))].tensor_split([int(0.75 * len(rows))])
if not LEAKY:
    train_rows = balance(train_rows)
train_loader = DataLoader(dataset, 32, sampler=SubsetRandomSampler(train_rows.tolist()))
test_loader = DataLoader(dataset, 32, sampler=SubsetRandomSampler(test_rows.tolist()))

cnn = torch.nn.Sequential(
    torch.nn.Conv1d(1, 4, 3), torch.nn.ReLU(), torch.nn.Flatten(), torch.nn.Linear(56, 2)
)
optimizer = torch.optim.RMSprop(cnn.parameters(), lr=0.01)
for _epoch in range(6):
    for batch, target in train_loader:
        F.cross_entropy(cnn(batch), target).backward()
        optimizer.step()
        optimizer.zero_grad()

correct = 0
for batch, target in test_loader:
    correct += cnn(batch).max(1)[1].eq(target).sum().item()
print("Accuracy: {}/{}".format(correct, len(test_rows)))
