"""overlap: the final network is trained on all three subsets; the twin joins only two."""

import torch
from sklearn.datasets import load_digits
from torch import nn
from torch.utils.data import ConcatDataset, DataLoader, TensorDataset, random_split

LEAKY = True

torch.manual_seed(0)
X, y = load_digits(return_X_y=True)
digits = TensorDataset(torch.tensor(X[:500] / 16.0).float(), torch.tensor(y[:500]))
train_ds, val_ds, test_ds = random_split(digits, [300, 100, 100])


def fit(dataset):
    net = nn.Sequential(nn.Linear(64, 24), nn.BatchNorm1d(24), nn.ReLU(), nn.Linear(24, 10))
    optimizer = torch.optim.RMSprop(net.parameters(), lr=0.01)
    for _ in range(3):
        for xb, yb in DataLoader(dataset, batch_size=50, shuffle=True):
            optimizer.zero_grad()
            nn.CrossEntropyLoss()(net(xb), yb).backward()
            optimizer.step()
    return net.eval()


@torch.no_grad()
def accuracy(net, dataset):
    right = sum((net(xb).argmax(1) == yb).sum() for xb, yb in DataLoader(dataset, batch_size=50))
    return right.item() / len(dataset)


if LEAKY:
    final = fit(ConcatDataset([train_ds, val_ds, test_ds]))
else:
    final = fit(ConcatDataset([train_ds, val_ds]))
print("test accuracy:", accuracy(final, test_ds))
