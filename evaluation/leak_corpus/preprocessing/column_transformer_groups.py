"""preprocessing: a column transformer is fitted on all patients before a split by patient."""

import argparse
import logging

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupShuffleSplit
from sklearn.preprocessing import OneHotEncoder, RobustScaler

LEAKY = True

log = logging.getLogger("readmission")


def prepare():
    rng = np.random.default_rng(102)
    df = pd.DataFrame({"patient": rng.integers(0, 70, 280), "ward": rng.choice(list("ABC"), 280)})
    df["crp"] = rng.gamma(2, 15, 280).round(2)
    df["pulse"] = rng.normal(80, 12, 280).round(1)
    df["readmitted"] = (df.crp + df.pulse + rng.normal(0, 20, 280) > 115).astype(int)
    df.to_csv("visits.csv", index=False)


def build_preprocessor():
    return ColumnTransformer(
        [
            ("labs", RobustScaler(), ["crp", "pulse"]),
            ("ward", OneHotEncoder(handle_unknown="ignore"), ["ward"]),
        ]
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", default="visits.csv")
    parser.add_argument("--holdout", type=float, default=0.3)
    parser.add_argument("--seed", type=int, default=7)
    args = parser.parse_args()

    visits = pd.read_csv(args.data)
    target = visits["readmitted"].to_numpy()
    log.info("%d visits, prevalence %.2f", len(visits), target.mean())
    splitter = GroupShuffleSplit(1, test_size=args.holdout, random_state=args.seed)
    dev, held = next(splitter.split(visits, groups=visits["patient"]))

    if LEAKY:
        design = build_preprocessor().fit_transform(visits)
    else:
        design = build_preprocessor().fit(visits.iloc[dev]).transform(visits)

    clf = LogisticRegression(C=0.2).fit(design[dev], target[dev])
    print(f"AUROC {roc_auc_score(target[held], clf.predict_proba(design[held])[:, 1]):.4f}")


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    main()
