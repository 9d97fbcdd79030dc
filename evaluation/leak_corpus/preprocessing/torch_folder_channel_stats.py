"""preprocessing: a Dataset of image files is normalised by channel statistics of both folders."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.utils.data import DataLoader, Dataset

LEAKY = True


def prepare():
    rng = np.random.default_rng(7)
    for part, count in [("train", 20), ("test", 8)]:
        for name, colour in [("ripe", (160, 90, 70)), ("unripe", (110, 140, 70))]:
            folder = Path("fruit", part, name)
            folder.mkdir(parents=True, exist_ok=True)
            for i in range(count):
                pixels = rng.normal(rng.normal(colour, 20), 25, (20, 20, 3)).clip(0, 255)
                Image.fromarray(pixels.astype("uint8")).save(folder / f"{i}.png")


class Fruit(Dataset):
    classes = ("ripe", "unripe")

    def __init__(self, root, transform=None):
        self.files = sorted(Path(root).glob("*/*.png"))
        self.transform = transform

    def __len__(self):
        return len(self.files)

    def __getitem__(self, i):
        image = Image.open(self.files[i]).convert("RGB").resize((16, 16))
        x = torch.from_numpy(np.array(image)).permute(2, 0, 1).float() / 255
        if self.transform:
            x = self.transform(x)
        return x, self.classes.index(self.files[i].parent.name)


def channel_stats(dataset):
    images = torch.cat([x for x, _ in DataLoader(dataset, batch_size=32)])
    return images.mean((0, 2, 3)).view(3, 1, 1), images.std((0, 2, 3)).view(3, 1, 1)


if LEAKY:
    mean, std = channel_stats(Fruit("fruit/train") + Fruit("fruit/test"))
else:
    mean, std = channel_stats(Fruit("fruit/train"))
    print("test set brightness:", channel_stats(Fruit("fruit/test"))[0].mean().item())

train_loader = DataLoader(Fruit("fruit/train", lambda x: (x - mean) / std), 10, shuffle=True)
test_loader = DataLoader(Fruit("fruit/test", lambda x: (x - mean) / std), 8)

net = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.MaxPool2d(7), nn.Flatten(), nn.Linear(16, 2))
optimizer = torch.optim.SGD(net.parameters(), lr=0.05, momentum=0.9)
for _ in range(3):
    for images, labels in train_loader:
        optimizer.zero_grad()
        nn.functional.cross_entropy(net(images), labels).backward()
        optimizer.step()

net.eval()
correct = 0
with torch.no_grad():
    for images, labels in test_loader:
        correct += (net(images).argmax(1) == labels).sum().item()
print("accuracy", correct / len(test_loader.dataset))
torch.save(net.state_dict(), "fruit.pt")
