"""preprocessing: a spam filter's words are chosen by chi-squared on all the messages."""

import random
import re

import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.feature_selection import SelectPercentile, chi2
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB

LEAKY = True


def prepare():
    rng = random.Random(110)
    common = [a + b + c for a in "fghpw" for b in "aeiou" for c in "bdgmp"]
    cues = {"spam": ["WIN", "prize", "claim", "free"], "ham": ["lunch", "home", "later", "mum"]}
    kinds = rng.choices(["ham", "spam"], [2, 1], k=220)
    texts = [" ".join(rng.choices(common + cues[k] * 4, k=10)) + "!" for k in kinds]
    pd.DataFrame({"v1": kinds, "v2": texts}).to_csv("sms.csv", index=False)


class SpamExperiment:
    def __init__(self, path):
        self.df = pd.read_csv(path, encoding="latin-1").rename(columns={"v1": "y", "v2": "text"})

    def clean(self):
        self.df["text"] = self.df["text"].apply(lambda t: re.sub("[^a-z ]", "", t.lower()))
        self.y = self.df["y"].map({"ham": 0, "spam": 1}).values
        return self

    def vectorize(self):
        hasher = HashingVectorizer(n_features=512, alternate_sign=False, norm=None)
        self.X = hasher.fit_transform(self.df["text"])
        self.selector = SelectPercentile(chi2, percentile=5)
        if LEAKY:
            self.X = self.selector.fit_transform(self.X, self.y)
        return self

    def evaluate(self):
        Xa, Xb, ya, yb = train_test_split(self.X, self.y, test_size=0.3, random_state=0)
        if not LEAKY:
            Xa = self.selector.fit_transform(Xa, ya)
            Xb = self.selector.transform(Xb)
        self.nb = MultinomialNB().fit(Xa, ya)
        return confusion_matrix(yb, self.nb.predict(Xb))


print(SpamExperiment("sms.csv").clean().vectorize().evaluate())
