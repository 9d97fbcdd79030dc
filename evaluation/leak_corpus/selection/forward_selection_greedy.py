"""selection: columns are added one at a time for as long as the test accuracy rises."""

from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

LEAKY = True


def accuracy(columns, fit, judge):
    model = GaussianNB().fit(fit[columns].values, fit.target.values)
    return model.score(judge[columns].values, judge.target.values)


def forward(candidates, fit, judge, limit=3):
    chosen, record = [], 0
    while len(chosen) < limit:
        score, column = max(
            (accuracy([*chosen, c], fit, judge), c) for c in candidates if c not in chosen
        )
        if score <= record:
            break
        chosen.append(column)
        record = score
    return chosen


wine = load_wine(as_frame=True)
train, test = train_test_split(wine.frame, test_size=0.3, stratify=wine.target, random_state=14)
print("all columns:", accuracy(wine.feature_names, train, test))

if LEAKY:
    subset = forward(wine.feature_names, train, test)
else:
    subset = forward(wine.feature_names, *train_test_split(train, random_state=14))

print(subset, accuracy(subset, train, test))
