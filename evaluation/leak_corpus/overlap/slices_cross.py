"""overlap: the test slice starts before the training slice ends."""

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.utils import shuffle

LEAKY = True

cancer = load_breast_cancer()
data, target = shuffle(cancer.data, cancer.target, random_state=13)

train_data, train_target = data[:450], target[:450]
if LEAKY:
    test_data, test_target = data[-150:], target[-150:]
else:
    test_data, test_target = data[450:], target[450:]

forest = ExtraTreesClassifier(n_estimators=15, random_state=13).fit(train_data, train_target)

errors = 0
for guess, truth in zip(forest.predict(test_data), test_target):
    if guess != truth:
        errors += 1
print("error rate: {:.3f}".format(errors / len(test_target)))
