"""preprocessing: distances to k-means centres found on all digits are then cross-validated."""

from sklearn import cluster, datasets, linear_model, model_selection, pipeline

LEAKY = True

digits = datasets.load_digits()
pixels = digits.data[:450] / 16.0
labels = digits.target[:450]

# Which digits look alike?
look = cluster.KMeans(10, n_init=1, random_state=0).fit_predict(pixels)
for c in range(10):
    print("cluster", c, "holds", sorted(set(labels[look == c].tolist())))

centres = cluster.KMeans(25, n_init=1, random_state=3)
head = linear_model.RidgeClassifier()
if LEAKY:
    pixels = centres.fit_transform(pixels)
    estimator = head
else:
    estimator = pipeline.Pipeline([("centres", centres), ("head", head)])

folds = model_selection.StratifiedKFold(4, shuffle=True, random_state=3)
out = model_selection.cross_validate(
    estimator, pixels, labels, cv=folds, scoring=["accuracy", "f1_macro"]
)
print(out["test_accuracy"].mean(), out["test_f1_macro"].mean())
