"""preprocessing: a Dataset standardises itself before random_split; the twin uses fixed units."""

import pandas as pd
import torch
from sklearn.datasets import load_diabetes
from torch import nn
from torch.utils.data import DataLoader, Dataset, random_split

LEAKY = True


def prepare():
    load_diabetes(as_frame=True, scaled=False).frame.to_csv("patients.csv", index=False)


class Patients(Dataset):
    def __init__(self, path):
        table = pd.read_csv(path)
        inputs = table[["age", "bmi", "bp", "s5"]]
        if LEAKY:
            inputs = (inputs - inputs.mean()) / inputs.std()
        else:
            inputs = (inputs - [50, 25, 90, 4.5]) / [15, 5, 15, 0.5]
        self.x = torch.tensor(inputs.values, dtype=torch.float32)
        self.y = torch.tensor(table[["target"]].values / 100, dtype=torch.float32)

    def __len__(self):
        return len(self.x)

    def __getitem__(self, i):
        return self.x[i], self.y[i]


@torch.no_grad()
def evaluate(model, loader, criterion):
    model.eval()
    total = sum(criterion(model(x), y).item() * len(x) for x, y in loader)
    return total / len(loader.dataset)


def main():
    torch.manual_seed(0)
    train_set, test_set = random_split(Patients("patients.csv"), [0.8, 0.2])
    model = nn.Sequential(nn.Linear(4, 16), nn.ReLU(), nn.Linear(16, 1))
    criterion = nn.MSELoss()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)

    for _ in range(5):
        for x, y in DataLoader(train_set, batch_size=64, shuffle=True):
            optimizer.zero_grad()
            criterion(model(x), y).backward()
            optimizer.step()

    print("test MSE:", evaluate(model, DataLoader(test_set, batch_size=64), criterion))


if __name__ == "__main__":
    main()
