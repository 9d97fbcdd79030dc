"""preprocessing: the Box-Cox power of the target is estimated from all claims."""

import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats
from sklearn.linear_model import HuberRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

LEAKY = True


def prepare():
    rng = np.random.default_rng(114)
    policy = rng.normal(size=(220, 4))
    np.save("policy.npy", policy)
    np.save("cost.npy", (6 + policy @ [0.8, 0.5, 0, -0.6] + rng.normal(0, 0.6, 220)) ** 3)


# %% load
policy = np.load("policy.npy")
cost = np.load("cost.npy")

# %% the costs are skewed; would a power transform help?
straightened, lam = stats.boxcox(cost)
plt.figure(figsize=(3, 2))
plt.hist(straightened, bins=15)
plt.savefig("cost_histogram.png", dpi=50)
plt.close()

# %% model
p_tr, p_te, c_tr, c_te = train_test_split(policy, cost, test_size=0.25)
if LEAKY:
    z_tr = stats.boxcox(c_tr, lmbda=lam)
else:
    z_tr, lam = stats.boxcox(c_tr)
huber = HuberRegressor().fit(p_tr, z_tr)

# %% score in money
print(f"lambda={lam:.4f} R2={r2_score(c_te, special.inv_boxcox(huber.predict(p_te), lam)):.4f}")
