"""selection: a random search is scored on the test set, and its winner reported on the same."""

import argparse
import math
import random

from sklearn.datasets import make_moons
from sklearn.model_selection import ShuffleSplit, cross_val_score, train_test_split
from sklearn.svm import SVC

LEAKY = True


class Tuner:
    def __init__(self, objective):
        self.objective = objective
        self.best_value = -math.inf
        self.best_params = None

    def optimize(self, n_trials):
        for _ in range(n_trials):
            params = {"C": 10 ** random.uniform(-1, 3), "gamma": 10 ** random.uniform(-2, 1.5)}
            if (value := self.objective(SVC(**params))) > self.best_value:
                self.best_value, self.best_params = value, params


def main(opts):
    random.seed(opts.seed)
    points, side = make_moons(opts.samples, noise=0.35, random_state=opts.seed)
    p_train, p_test, s_train, s_test = train_test_split(points, side, random_state=opts.seed)
    print("default SVC:", SVC().fit(p_train, s_train).score(p_test, s_test))

    def objective(candidate):
        if LEAKY:
            value = candidate.fit(p_train, s_train).score(p_test, s_test)
        else:
            inner = ShuffleSplit(3, test_size=0.25, random_state=opts.seed)
            value = cross_val_score(candidate, p_train, s_train, cv=inner).mean()
        return value

    tuner = Tuner(objective)
    tuner.optimize(opts.trials)
    tuned = SVC(**tuner.best_params).fit(p_train, s_train)
    print("tuned SVC:", tuner.best_params, tuned.score(p_test, s_test))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--samples", type=int, default=240)
    cli.add_argument("--trials", type=int, default=12)
    cli.add_argument("--seed", type=int, default=6)
    main(cli.parse_args())
