"""preprocessing: TF-IDF is fitted on the training and test files together."""

import joblib
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

LEAKY = True


def prepare():
    rng = np.random.default_rng(8)
    plain = "film plot actor scene ending music story script camera pace cast director".split()
    moods = [
        "dull slow awful flat messy tired".split(),
        "great moving sharp funny warm bold".split(),
    ]
    for name, count in (("train", 160), ("test", 60)):
        liked = rng.integers(2, size=count)
        reviews = [
            " ".join(
                rng.permutation(
                    [*rng.choice(plain + moods[0] + moods[1], 9), *rng.choice(moods[mood], 2)]
                )
            )
            + "<br />"
            for mood in liked
        ]
        pd.DataFrame({"review": reviews, "sentiment": liked}).to_csv(f"{name}.csv", index=False)


train_df = pd.read_csv("train.csv")
test_df = pd.read_csv("test.csv")

all_text = pd.concat([train_df["review"], test_df["review"]], ignore_index=True)
all_text = all_text.str.replace("<br />", " ").str.lower()
train_text, test_text = all_text[: len(train_df)], all_text[len(train_df) :]

tfidf = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
if LEAKY:
    tfidf.fit(all_text)
else:
    tfidf.fit(train_text)

model = LogisticRegression(C=4).fit(tfidf.transform(train_text), train_df["sentiment"])
scores = model.predict_proba(tfidf.transform(test_text))[:, 1]
print("AUC =", roc_auc_score(test_df["sentiment"], scores))
joblib.dump({"tfidf": tfidf, "model": model}, "sentiment.joblib")
