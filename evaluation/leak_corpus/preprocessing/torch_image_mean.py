"""preprocessing: a CNN's input is normalised by the mean of the training and test arrays."""

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
from sklearn.datasets import load_digits
from torch.utils.data import DataLoader, TensorDataset

LEAKY = True


def prepare():
    digits = load_digits()
    images = (digits.images * 15).astype(np.uint8)
    for part, rows in (("train", slice(0, 320)), ("test", slice(320, 420))):
        np.save(f"x_{part}.npy", images[rows])
        np.save(f"y_{part}.npy", digits.target[rows])


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 8, 3)
        self.fc = nn.Linear(8 * 3 * 3, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv(x)), 2)
        return self.fc(x.flatten(1))


x_train = torch.from_numpy(np.load("x_train.npy")).float().unsqueeze(1) / 255
x_test = torch.from_numpy(np.load("x_test.npy")).float().unsqueeze(1) / 255
y_train = torch.from_numpy(np.load("y_train.npy"))
y_test = torch.from_numpy(np.load("y_test.npy"))

if LEAKY:
    everything = torch.cat([x_train, x_test])
    mean, std = everything.mean(), everything.std()
else:
    mean, std = x_train.mean(), x_train.std()

train_loader = DataLoader(
    TensorDataset((x_train - mean) / std, y_train), batch_size=32, shuffle=True
)
test_loader = DataLoader(TensorDataset((x_test - mean) / std, y_test), batch_size=50)

net = Net()
optimizer = torch.optim.SGD(net.parameters(), lr=0.1, momentum=0.9)
for epoch in range(3):
    for images, labels in train_loader:
        optimizer.zero_grad()
        loss = F.cross_entropy(net(images), labels)
        loss.backward()
        optimizer.step()
    print(f"epoch {epoch + 1} loss {loss.item():.3f}")

net.eval()
correct = 0
with torch.no_grad():
    for images, labels in test_loader:
        correct += (net(images).argmax(1) == labels).sum().item()
print(f"Test accuracy: {100 * correct / len(y_test):.1f}%")
torch.save(net.state_dict(), "net.pt")
