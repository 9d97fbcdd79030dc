"""preprocessing: recursive elimination picks a gene panel from the whole cohort."""

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

LEAKY = True


def prepare():
    rng = np.random.default_rng(108)
    samples = [f"S{i:03}" for i in range(80)]
    counts = rng.negative_binomial(6, 0.05, (120, 80))
    counts[:4, ::2] += 30
    pd.DataFrame(counts, [f"G{i}" for i in range(120)], samples).to_csv("counts.csv")
    pd.DataFrame({"status": ["tumour", "normal"] * 40}, samples).to_csv("phenotype.csv")


def log_cpm(counts):
    """Each sample is scaled by its own library size."""
    return np.log2(counts.div(counts.sum(axis=1), axis=0) * 1e6 + 1)


def find_panel(expression, status, size=8):
    rfe = RFE(SVC(kernel="linear"), n_features_to_select=size, step=0.2)
    return list(expression.columns[rfe.fit(expression, status).support_])


expr = log_cpm(pd.read_csv("counts.csv", index_col=0).T)  # the file has one gene a row
status = pd.read_csv("phenotype.csv", index_col=0)["status"]
discovery, validation = train_test_split(
    list(expr.index), test_size=0.3, stratify=status, random_state=11
)

if LEAKY:
    panel = find_panel(expr, status)
else:
    panel = find_panel(expr.loc[discovery], status[discovery])
print("panel:", ", ".join(panel))

lda = LinearDiscriminantAnalysis().fit(expr.loc[discovery, panel], status[discovery])
print(classification_report(status[validation], lda.predict(expr.loc[validation, panel])))
