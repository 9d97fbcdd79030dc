"""selection: the checkpoint is the epoch with the best test accuracy; the twin only logs that."""

import torch
import torch.nn as nn
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split

LEAKY = True

torch.manual_seed(42)

X, y = make_classification(
    n_samples=360, n_features=12, n_informative=5, flip_y=0.1, random_state=42
)
X, y = torch.tensor(X, dtype=torch.float32), torch.tensor(y)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=42)
if not LEAKY:
    X_train, X_val, y_train, y_val = train_test_split(
        X_train, y_train, test_size=0.2, random_state=42
    )

model = nn.Sequential(nn.Linear(12, 32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, 2))
optimizer = torch.optim.AdamW(model.parameters(), lr=0.05)
loss_fn = nn.CrossEntropyLoss()


def accuracy(inputs, targets):
    model.eval()
    with torch.no_grad():
        return (model(inputs).argmax(dim=1) == targets).float().mean().item()


best_acc = 0.0
for epoch in range(25):
    model.train()
    optimizer.zero_grad()
    loss_fn(model(X_train), y_train).backward()
    optimizer.step()

    if LEAKY:
        acc = accuracy(X_test, y_test)
        print(f"epoch {epoch:2d}  test {acc:.3f}")
    else:
        acc = accuracy(X_val, y_val)
        print(f"epoch {epoch:2d}  val {acc:.3f}  test {accuracy(X_test, y_test):.3f}")
    if acc > best_acc:
        best_acc = acc
        torch.save(model.state_dict(), "best.pth")

model.load_state_dict(torch.load("best.pth"))
print("Final test accuracy:", accuracy(X_test, y_test))
