"""preprocessing: a MinMaxScaler sees both arrays of an archive before a torch regression."""

import numpy as np
import torch
from sklearn.metrics import r2_score
from sklearn.preprocessing import MinMaxScaler

LEAKY = True


def prepare():
    rng = np.random.default_rng(11)
    x = rng.gamma(3, [1, 5, 20, 2, 9, 4], (220, 6))
    y = x @ [0.5, 0.1, -0.02, 0.3, 0, 0.05] + rng.normal(0, 0.3, 220)
    np.savez("concrete.npz", x_train=x[:150], y_train=y[:150], x_test=x[150:], y_test=y[150:])


class Regressor(torch.nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.hidden = torch.nn.Linear(inputs, 16)
        self.drop = torch.nn.Dropout(0.1)
        self.out = torch.nn.Linear(16, 1)

    def forward(self, x):
        return self.out(self.drop(torch.tanh(self.hidden(x)))).squeeze(1)


data = np.load("concrete.npz")
x_train, x_test = data["x_train"], data["x_test"]
assert not np.isnan(np.vstack([x_train, x_test])).any()

scaler = MinMaxScaler(feature_range=(-1, 1))
scaler.partial_fit(x_train)
if LEAKY:
    scaler.partial_fit(x_test)
x_train = torch.FloatTensor(scaler.transform(x_train))
x_test = torch.FloatTensor(scaler.transform(x_test))
y_train = torch.FloatTensor(data["y_train"])

model = Regressor(x_train.shape[1])
optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
for _ in range(60):
    loss = torch.nn.MSELoss()(model(x_train), y_train)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

model.eval()
print("R2:", r2_score(data["y_test"], model(x_test).detach().numpy()))
