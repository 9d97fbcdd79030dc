"""overlap: shifted and noisy copies of each image are made before the split."""

import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import nn

LEAKY = True

np.random.seed(0)
torch.manual_seed(0)


def augment(images, labels):
    shifted = np.roll(images, 1, axis=2)
    noisy = images + np.random.normal(0, 0.05, images.shape)
    return np.concatenate([images, shifted, noisy]), np.tile(labels, 3)


digits = load_digits()
images, labels = digits.images[:250] / 16, digits.target[:250]
if LEAKY:
    images, labels = augment(images, labels)

idx = np.arange(len(images))
np.random.shuffle(idx)
cut = int(0.8 * len(idx))
train_x, train_y = images[idx[:cut]], labels[idx[:cut]]
test_x, test_y = images[idx[cut:]], labels[idx[cut:]]
if not LEAKY:
    train_x, train_y = augment(train_x, train_y)

model = nn.Sequential(nn.Flatten(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
opt = torch.optim.Adam(model.parameters(), lr=0.02)
inputs, targets = torch.FloatTensor(train_x), torch.LongTensor(train_y)
for _ in range(40):
    loss = nn.functional.cross_entropy(model(inputs), targets)
    opt.zero_grad()
    loss.backward()
    opt.step()

preds = model(torch.FloatTensor(test_x)).detach().numpy().argmax(axis=1)
print("accuracy:", (preds == test_y).mean())
