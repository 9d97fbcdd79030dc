"""preprocessing: the commonest words are counted over all messages, with a random mask as split."""

from collections import Counter

import numpy as np
import pandas as pd
from sklearn.metrics import precision_score, recall_score
from sklearn.naive_bayes import MultinomialNB

LEAKY = True


def prepare():
    rng = np.random.default_rng(5)
    shared = "the a to you your for now is on and we at it today this me be can will just".split()
    topics = {
        "spam": "free win prize claim cash offer urgent reply bonus voucher winner click".split(),
        "ham": "lunch home later meeting sorry bus tonight mum lecture coffee late keys".split(),
    }
    rows = []
    for label in rng.choice(["ham", "spam"], 240, p=[0.65, 0.35]):
        words = [
            *rng.choice(shared + topics["spam"] + topics["ham"], 7),
            *rng.choice(topics[label], 2),
        ]
        rows.append((label, " ".join(rng.permutation(words)).capitalize() + "!"))
    pd.DataFrame(rows, columns=["label", "text"]).to_csv("sms.tsv", sep="\t", index=False)


def tokenize(text):
    return text.lower().replace("!", "").split()


def vectorize(token_lists, vocab):
    return np.array([[tokens.count(word) for word in vocab] for tokens in token_lists])


sms = pd.read_csv("sms.tsv", sep="\t")
sms["tokens"] = sms["text"].apply(tokenize)
sms["spam"] = (sms["label"] == "spam").astype(int)

np.random.seed(1)
msk = np.random.rand(len(sms)) < 0.8
train, test = sms[msk], sms[~msk]

counts = Counter(word for tokens in sms["tokens"] for word in tokens)
print("most common words:", counts.most_common(5))
if not LEAKY:
    counts = Counter(word for tokens in train["tokens"] for word in tokens)
vocab = [word for word, _ in counts.most_common(30)]

nb = MultinomialNB().fit(vectorize(train["tokens"], vocab), train["spam"])
guess = nb.predict(vectorize(test["tokens"], vocab))
print("precision", precision_score(test["spam"], guess))
print("recall", recall_score(test["spam"], guess))
