"""Every table of the vit study, end to end, on generated pictures."""

import subprocess
import sys
from pathlib import Path

import pytest

from claimbench import Exact, read_report
from claimbench_reference.nn.training import Trainer
from claimbench_studies import vit
from claimbench_studies.vit import pipeline, scales
from claimbench_studies.vit.tables import patch_size, precision

OUT = Path("reports/latest")
LEAD_TABLES = ["patch-size", "precision"]
MAIN_TABLES = ("--profile", "full", "--only", "patch-size", "--only", "precision")
HOLD_ANYWHERE = {
    "patch4-flops": "supported",
    "patch-shape": "supported",
    "tiny-params": "supported",
    "swin-params": "refuted",
    "convnext-params": "refuted",
    "convnext-hybrid": "refuted",
    "receptive-field": "supported",
    "schedule": "supported",
}
NEED_A_GPU = """
    patch4-gain patch4-gain-direction patch16-loses fp32-memory amp-memory amp-speedup amp-acc
    amp-acc-direction tiny-acc swin-acc convnext-acc arch-order arch-memory shallow-local deep-class
    absolute-overfits relative-better cutout-hurts jitter-beats-spatial
"""


def tables_and_verdicts(finished, out=OUT):
    assert finished.status == 0, finished.err
    report = read_report(Path(out, "vit.json"))
    verdicts = {claim.id.removeprefix("vit."): claim.verdict for claim in report.claims}
    return {table.id: table for table in report.tables}, verdicts


def column(table, metric):
    return [row.metrics[metric].mean for row in table.rows]


def test_quick_costs_vit_tiny_but_does_not_judge_gpu_claims_on_a_cpu(bench, toy, monkeypatch):
    monkeypatch.setitem(scales.SCALES, "quick", toy)
    monkeypatch.setattr(precision, "QUICK_BATCH", 16)
    monkeypatch.setattr(patch_size, "QUICK_BATCH", 1)
    tables, verdicts = tables_and_verdicts(bench("--seeds", 1, "--only", "p*"))
    assert column(tables["patch-size"], "tokens") == [65, 17, 5]
    fp32, amp = column(tables["precision"], "MB")
    assert 4 * 5.3e6 * 4 / 2**20 < amp < fp32  # at least weights, gradients and two moments
    assert verdicts["patch4-flops"] == verdicts["patch-shape"] == "supported"
    assert verdicts["amp-speedup"] == verdicts["amp-acc"] == "not-comparable"
    page = (OUT / "vit.md").read_text(encoding="utf-8")
    assert "a smaller model than ViT-Tiny" in page
    headers = [line for line in page.splitlines() if line.startswith(("| patch ", "| mode "))]
    columns = [("accuracy" in line, "MFLOPs" in line or "MB" in line) for line in headers]
    assert columns == [(False, True), (True, False)] * 2  # never two models in one row
    (patch_sentence,), (precision_sentence,) = (tables[id].findings for id in LEAD_TABLES)
    assert "does not test the article's 1.3" in patch_sentence
    assert precision_sentence.startswith("On a CPU")
    patch4, patch8, _ = column(tables["patch-size"], "accuracy")
    gain = column(tables["patch-size"], patch_size.GAIN)[0]
    assert gain == pytest.approx(100 * (patch4 - patch8))


def test_every_claim_gets_a_verdict(bench, toy_scales):
    tables, verdicts = tables_and_verdicts(bench("--profile", "standard", "--seeds", 1))
    expected = HOLD_ANYWHERE | dict.fromkeys(NEED_A_GPU.split(), "not-comparable")
    assert verdicts.keys() == expected.keys()
    assert "not-run" not in verdicts.values()
    del expected["patch4-flops"], expected["patch-shape"]  # these describe the toy model here
    assert expected.items() <= verdicts.items()
    assert list(tables)[:2] == LEAD_TABLES
    assert column(tables["receptive-field"], "pixels after 6 layers") == [32, 158, 13]
    assert len(tables["attention"].figures) == 2
    assert "It is a pure convolutional network" in (OUT / "vit.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("fp32", "amp", "verdict"),
    [(1200, 780, "supported"), (900, 900, "refuted"), (400, 260, "refuted")],
    ids=["as stated", "no saving", "only the ratio"],
)
def test_amps_memory_must_have_the_articles_size_and_ratio(
    bench, toy_scales, monkeypatch, fp32, amp, verdict
):
    def planted(mode, batch):
        return {"MB": Exact(amp if mode == "AMP" else fp32), "it/s": Exact(1), "GPU": True}

    monkeypatch.setattr(precision, "memory_and_speed", planted)
    options = ("--profile", "standard", "--only", "precision", "--seeds", 1)
    tables, verdicts = tables_and_verdicts(bench(*options))
    assert verdicts["amp-memory"] == verdict
    assert [sentence[:8] for sentence in tables["precision"].findings] == ["On a GPU"]


def test_full_in_pieces_and_merged_gives_the_numbers_of_one_run(bench, toy_scales, project):
    full = ("--profile", "full", "--seeds", 2, "--no-cache")
    whole, verdicts = tables_and_verdicts(bench(*full, "--out", "whole"), "whole")

    cpu_tables = ("--only", "patch-size", "--only", "schedule")
    assert bench("--profile", "standard", "--seeds", 1, *cpu_tables).status == 0
    costs = ("--only", "batch-size", "--only", "architecture-memory")
    pieces = {"costs": (*costs, "--seed", 0), "second": ("--seed", 1), "first": ("--seed", 0)}
    for out, options in pieces.items():
        assert bench(*full, *options, "--minutes", 9, "--out", out).status == 0
    merging = [word for out in pieces for word in ("--merge", out)]
    merged, merged_verdicts = tables_and_verdicts(project.run("report", "vit", *merging))

    assert "not-run" not in verdicts.values()
    assert merged_verdicts == verdicts
    assert {table.profile for table in merged.values()} == {"full"}
    distance = whole["attention"].rows[0].metrics["distance"]
    assert distance.low < distance.high  # so the seeds and their weights show in the rows
    for name, table in whole.items():
        assert merged[name].rows == table.rows, name


def test_full_measures_costs_first_and_then_the_main_tables():
    tables = sorted(vit.suite.experiments.values(), key=lambda table: table.priority)
    order = [table.id for table in tables if table.seeds_in("full") > 1 or table.priority]
    assert order[:4] == ["batch-size", "architecture-memory", "patch-size", "precision"]
    assert order[4:8] == ["architectures", "attention", "positions", "augmentation"]


def test_the_full_profile_refuses_a_cpu(bench):
    refused = bench(*MAIN_TABLES, "--seeds", 1)
    assert refused.status == 2
    assert "needs a GPU" in refused.err


def test_a_killed_full_run_resumes_at_its_last_epoch_and_shares_models(
    bench, toy_scales, monkeypatch
):
    def watched(trainer, step, examples, epoch):
        epochs.append((trainer.model.config.patch, trainer.recipe.precision, epoch))
        if len(epochs) == 2:
            raise KeyboardInterrupt
        return train_epoch(trainer, step, examples, epoch)

    epochs, train_epoch = [], Trainer._train_epoch
    monkeypatch.setattr(Trainer, "_train_epoch", watched)
    monkeypatch.setattr(pipeline, "CHECKPOINT_SECONDS", 0)
    assert bench(*MAIN_TABLES, "--seeds", 1).status != 0
    _, verdicts = tables_and_verdicts(bench(*MAIN_TABLES, "--seeds", 1))
    assert epochs.pop(1) == (4, "bf16", 1)  # only the lost epoch is repeated
    models = [(4, "bf16"), (8, "bf16"), (16, "bf16"), (8, "fp32")]  # four, for five rows
    assert epochs == [(*model, epoch) for model in models for epoch in (0, 1)]
    assert (verdicts["amp-acc"], verdicts["swin-acc"]) == ("not-comparable", "not-run")


def test_the_study_needs_none_of_the_other_studies_packages():
    absent = "import sys; sys.modules.update(dict.fromkeys(['cv2', 'pywt', 'numba']))"
    subprocess.run([sys.executable, "-c", f"{absent}; import claimbench_studies.vit"], check=True)
