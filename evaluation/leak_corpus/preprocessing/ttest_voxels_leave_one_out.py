"""preprocessing: voxels are picked by a t-test on all subjects before leave-one-out."""

import numpy as np
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut

LEAKY = True

rng = np.random.default_rng(9)
group = np.repeat([0, 1], 14)
scans = rng.normal(size=(28, 300))
scans = stats.zscore(scans, axis=1)  # within each subject

_, p = stats.ttest_ind(scans[group == 0], scans[group == 1])
print("voxels with uncorrected p < 0.05:", (p < 0.05).sum())

hits = []
for train, test in LeaveOneOut().split(scans):
    if not LEAKY:
        seen, seen_group = scans[train], group[train]
        _, p = stats.ttest_ind(seen[seen_group == 0], seen[seen_group == 1])
    voxels = np.argsort(p)[:8]
    lda = LinearDiscriminantAnalysis().fit(scans[train][:, voxels], group[train])
    hits.append(lda.predict(scans[test][:, voxels])[0] == group[test][0])

print(f"decoding accuracy: {np.mean(hits):.0%}")
