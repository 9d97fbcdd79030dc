"""Every table of the study, end to end, on a tiny folder of images."""

from pathlib import Path

from sklearn.cluster import MiniBatchKMeans

from claimbench import read_report
from claimbench_studies.bovw import pipeline, stock_kmeans
from claimbench_studies.bovw.tables import jitter, matching, restarts, sizes

CLAIMS = """
k100-acc k200-acc k400-acc k800-acc k1600-acc k-peak k-time descriptor-count c5-best c5-gain
c20-overfits spm-acc spm-gain spm-regions spm-cheap pixels-poor sift-dim sift-robust sift-beats-orb
orb-faster cnn-better dense-beats-sparse step4-count step4-small-gain step10-drop size16-window
opencv-normalised l2-descriptors cap-helps colour-raises leak-gain minibatch-speedup
minibatch-enough inertia-jitter n-init seed-reproducible hist-sparse k2000-sparse sparse-svm-faster
normalise-needed l1-beats-l2 rbf-gain rbf-time dual-choice svm-defaults ovo-gain ovr-faster max-iter
resize-helps scaling-leaks pca-gain crop-gain soft-gain soft-cost
sift-robust-dense cap-unseeded best-sift scene15-flat scene15-pyramid
"""

GAINS = "c5-gain spm-gain leak-gain l1-beats-l2 rbf-gain ovo-gain pca-gain crop-gain soft-gain"
BRIEFLY = {"init": "random", "n_init": 1, "max_iter": 1}


def test_standard_runs_every_claim_on_a_folder_of_class_folders(project, monkeypatch, save):
    monkeypatch.setattr(sizes, "MIXED_SHAPES", [(100, 100), (40, 520)])
    monkeypatch.setattr(sizes, "CROP", (80, 80))
    monkeypatch.setattr(pipeline, "STARTS", 2)
    monkeypatch.setattr(sizes, "TEST_BATCH", 4)
    monkeypatch.setattr(restarts, "RESTARTS", 2)
    monkeypatch.setattr(jitter, "FURTHER_BATCHES", 3)
    monkeypatch.setattr(
        stock_kmeans, "MiniBatchKMeans", lambda k, **_: MiniBatchKMeans(k, **BRIEFLY)
    )
    monkeypatch.setattr(matching, "IMAGES", 1)
    save("pictures", ["flat", "upright"], 9, side=100)
    finished = project.run("bench", "bovw", "--data=pictures", "--profile=standard", "--seeds=1")
    assert finished.status == 0, finished.err
    report = read_report(Path("reports/latest/bovw.json"))
    claims = {claim.id.removeprefix("bovw."): claim for claim in report.claims}
    expected = {*CLAIMS.split(), *(f"{gain}-direction" for gain in GAINS.split())}
    assert set(claims) >= expected
    assert all(name.startswith("scene15-") for name in claims.keys() - expected)
    assert [name for name in claims if claims[name].verdict == "not-run"] == ["cnn-better"]
    assert "claimbench data fetch resnet18" in claims["cnn-better"].reason
    for name in ("scene15-flat", "best-sift", "leak-gain", "dual-choice"):
        assert claims[name].verdict == "not-comparable"
    assert claims["svm-defaults"].verdict == claims["scaling-leaks"].verdict == "supported"
    assert claims["size16-window"].verdict == "refuted"
    assert claims["spm-regions"].verdict == "supported"
    assert claims["k-peak"].verdict == claims["k400-acc"].verdict == "not-comparable"

    tables = {table.id: table for table in report.tables}
    assert list(tables)[:3] == ["k-sweep", "c-grid", "spm"]
    assert tables["k-sweep"].rows[2].article["accuracy"] == 0.75
    assert len(tables["c-grid"].figures) == 2
    for table in report.tables:
        assert all(Path("reports/latest", figure.path).exists() for figure in table.figures)
