"""preprocessing: a helper scales by the median and IQR of the whole table before it is cut."""

from sklearn.datasets import load_wine
from sklearn.metrics import classification_report
from sklearn.svm import SVC
from sklearn.utils import shuffle

LEAKY = True


def robust_scale(frame, reference):
    spread = reference.quantile(0.75) - reference.quantile(0.25)
    return (frame - reference.median()) / spread


wine = shuffle(load_wine(as_frame=True).frame).reset_index(drop=True)
print(wine.describe().T)
wine["phenol_ratio"] = wine["flavanoids"] / wine["total_phenols"]
target = wine.pop("target")
cut = int(0.75 * len(wine))

if LEAKY:
    wine = robust_scale(wine, wine)
else:
    wine = robust_scale(wine, wine.iloc[:cut])

svm = SVC(C=3).fit(wine.iloc[:cut], target.iloc[:cut])
print(classification_report(target.iloc[cut:], svm.predict(wine.iloc[cut:])))
