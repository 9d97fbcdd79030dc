"""preprocessing: the commonest n-grams of all tickets are fixed before cross_val_predict."""

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import confusion_matrix, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder

LEAKY = True


def prepare():
    rng = np.random.default_rng(5)
    common = "please help today again my our still urgent thanks account problem since".split()
    topics = {
        "billing": "invoice refund charge card price receipt tax payment".split(),
        "login": "password locked reset token email code session browser".split(),
        "shipping": "parcel late courier address tracking damaged box depot".split(),
    }
    rows = [
        (" ".join(rng.choice(common * 2 + topics[team], 11)).capitalize() + "!", team)
        for team in rng.choice(list(topics), 180)
    ]
    pd.DataFrame(rows, columns=["body", "team"]).to_csv("tickets.csv", index=False)


tickets = pd.read_csv("tickets.csv")
text = tickets["body"].str.lower().str.replace(r"[^a-z ]", "", regex=True)
y = LabelEncoder().fit_transform(tickets["team"])
print("most common words:", text.str.split().explode().value_counts().head(3).to_dict())

vectorizer = CountVectorizer(ngram_range=(1, 2), max_features=60)
folds = StratifiedKFold(4, shuffle=True)
if LEAKY:
    counts = vectorizer.fit_transform(text)
    predicted = cross_val_predict(MultinomialNB(), counts, y, cv=folds)
else:
    predicted = cross_val_predict(make_pipeline(vectorizer, MultinomialNB()), text, y, cv=folds)

print(confusion_matrix(y, predicted))
print("macro F1", f1_score(y, predicted, average="macro"))
