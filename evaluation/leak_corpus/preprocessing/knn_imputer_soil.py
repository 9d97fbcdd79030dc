"""preprocessing: a nearest-neighbour imputer fills training gaps from test rows."""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.impute import KNNImputer
from sklearn.metrics import mean_absolute_error

LEAKY = True


def prepare():
    rng = np.random.default_rng(109)
    soil = rng.normal(size=(170, 1)) + rng.normal(5, 0.7, (170, 4))
    crop = soil @ [1.0, 0.5, -0.4, 0.8] + rng.normal(0, 0.4, 170)
    soil[rng.random(soil.shape) < 0.12] = -999
    np.savetxt("plots.dat", np.c_[soil, crop], "%.3f", ";", header="N;P;K;pH;yield", comments="")


raw = np.genfromtxt("plots.dat", delimiter=";", skip_header=1)
raw[raw == -999] = np.nan
raw = raw[np.isnan(raw).sum(axis=1) < 3]  # too little was measured on the others
print("column medians", np.nanmedian(raw, axis=0))
inputs, harvest = raw[:, :4], raw[:, 4]

filler = KNNImputer(n_neighbors=3)
if LEAKY:
    inputs = filler.fit_transform(inputs)

is_test = np.arange(len(inputs)) % 4 == 0
a, b = inputs[~is_test], inputs[is_test]
if not LEAKY:
    a = filler.fit_transform(a)
    b = filler.transform(b)

forest = ExtraTreesRegressor(20).fit(a, harvest[~is_test])
print("MAE: {:.3f} t/ha".format(mean_absolute_error(harvest[is_test], forest.predict(b))))
