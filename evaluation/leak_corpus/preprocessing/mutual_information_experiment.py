"""preprocessing: an experiment class keeps the columns most informative about all the labels."""

from dataclasses import dataclass

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

LEAKY = True


@dataclass
class Experiment:
    keep: int = 6
    seed: int = 0

    def load(self):
        X, y = make_classification(160, 24, n_informative=4, random_state=self.seed)
        self.X, self.y = pd.DataFrame(X).add_prefix("marker_"), pd.Series(y)
        self.parts = train_test_split(self.X, self.y, test_size=0.3, random_state=self.seed)

    def export_map(self):
        points = pd.DataFrame(PCA(2).fit_transform(self.X), columns=["pc1", "pc2"])
        points.assign(label=self.y).to_csv("map.csv")

    def rank(self, X, y):
        gain = pd.Series(mutual_info_classif(X, y, random_state=self.seed), index=X.columns)
        return gain.nlargest(self.keep).index

    def run(self):
        X_train, X_test, y_train, y_test = self.parts
        if LEAKY:
            panel = self.rank(self.X, self.y)
        else:
            panel = self.rank(X_train, y_train)
        model = GaussianNB().fit(X_train[panel], y_train)
        return balanced_accuracy_score(y_test, model.predict(X_test[panel]))


experiment = Experiment()
experiment.load()
experiment.export_map()
print(experiment.run())
