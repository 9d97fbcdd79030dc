"""preprocessing: SelectKBest sees every label before cross_val_score; the twin uses a pipeline."""

from sklearn.datasets import make_classification
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

LEAKY = True

genes, diagnosis = make_classification(
    n_samples=90, n_features=400, n_informative=4, random_state=1
)

if LEAKY:
    top_genes = SelectKBest(f_classif, k=15).fit_transform(genes, diagnosis)
    scores = cross_val_score(SVC(kernel="linear"), top_genes, diagnosis, cv=5)
else:
    pipe = Pipeline([("select", SelectKBest(f_classif, k=15)), ("svm", SVC(kernel="linear"))])
    scores = cross_val_score(pipe, genes, diagnosis, cv=5)

print(f"Accuracy: {scores.mean():.2f} (+/- {2 * scores.std():.2f})")
