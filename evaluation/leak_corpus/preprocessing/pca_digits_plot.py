"""preprocessing: PCA of all digits feeds the SVM; in the twin it only draws a picture."""

import matplotlib.pyplot as plt
from sklearn import datasets, metrics, svm
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split

LEAKY = True

digits = datasets.load_digits()
X = digits.data[:600] / 16.0
y = digits.target[:600]

# Have a look at the data first
pca = PCA(n_components=20)
X_pca = pca.fit_transform(X)
plt.scatter(X_pca[:, 0], X_pca[:, 1], c=y, s=8, cmap="tab10")
plt.savefig("digits_pca.png", dpi=50)
plt.close()

if LEAKY:
    X_train, X_test, y_train, y_test = train_test_split(X_pca, y, test_size=0.3, random_state=0)
else:
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)
    reducer = PCA(n_components=20).fit(X_train)
    X_train, X_test = reducer.transform(X_train), reducer.transform(X_test)

classifier = svm.SVC(C=10)
classifier.fit(X_train, y_train)
predicted = classifier.predict(X_test)
print(metrics.confusion_matrix(y_test, predicted))
print("macro F1: %.3f" % metrics.f1_score(y_test, predicted, average="macro"))
