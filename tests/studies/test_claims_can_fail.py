"""Contrary results, planted in the published records, get the contrary verdicts."""

import copy
import dataclasses
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from claimbench.report.merging import join
from claimbench.report.records import read_records, records_path
from claimbench.report.verdicts import judge
from claimbench.running.loading import load_suites
from claimbench.suite.experiment import readings_of
from claimbench.support.packing import pack_hits

REPORTS = Path(__file__).parents[2] / "reports"
STUDIES = ["bovw", "dct", "vit", "leakage"]

CLAIMS_OF_NO_EFFECT = {
    "bovw.minibatch-enough",
    "bovw.spm-cheap",
    "bovw.step4-small-gain",
    "dct.d256-no-gain",
    "dct.pe-similar",
    "dct.spectral-distance",
    "vit.amp-acc",
    "vit.cutout-hurts",
}

# For each main claim: the parameter that varies, means that bear the claim out, and
# means that contradict it.
MAIN_CLAIMS = {
    "bovw.k-peak": (
        "k",
        {100: 0.62, 200: 0.68, 400: 0.75, 800: 0.72, 1600: 0.70},
        {100: 0.62, 200: 0.68, 400: 0.75, 800: 0.77, 1600: 0.79},
    ),
    "bovw.c5-gain": ("C", {1: 0.80, 5: 0.82}, {1: 0.82, 5: 0.82}),
    "bovw.c20-overfits": ("C", {5: 0.82, 20: 0.80}, {5: 0.82, 20: 0.83}),
    "bovw.spm-gain": (
        "pyramid",
        {"none": 0.75, "whole": 0.81, "per-region": 0.81},
        {"none": 0.75, "whole": 0.75, "per-region": 0.76},
    ),
    "vit.patch4-flops": ("patch", {4: 800, 8: 200}, {4: 400, 8: 200}),
    "vit.patch16-loses": ("patch", {8: 0.5, 16: 0.4}, {8: 0.4, 16: 0.5}),
    "vit.amp-memory": ("mode", {"FP32": 1200, "AMP": 780}, {"FP32": 2400, "AMP": 1560}),
    "dct.vocab-dict-fixes": (
        "code",
        {"faulty code": 1, "dict alone": 0},
        {"faulty code": 1, "dict alone": 1},
    ),
}


@cache
def published(study):
    (suite,) = load_suites([study])
    return suite, join(read_records(records_path(REPORTS, suite)), suite).results


def with_mean(outputs, name, shift):
    """A run's outputs, with one metric moved by ``shift`` and its noise kept."""
    metric = outputs.metrics[name]
    moved = replace(metric, value=metric.value + shift)
    if metric.kind == "flag":
        moved = replace(metric, value=float(shift > 0 or (shift == 0 and metric.value)))
    elif metric.kind == "hits":
        hits = metric.examples().astype(bool)
        hits[np.flatnonzero(hits == (shift < 0))[: round(abs(shift) * len(hits))]] = shift > 0
        moved = replace(metric, value=hits.mean(), packed=pack_hits(hits))
    elif metric.kind == "examples":
        moved = replace(moved, packed=(outputs.examples(name) + shift).tobytes())
    return replace(outputs, metrics=outputs.metrics | {name: moved})


def mean_of(reading, results):
    runs = results.runs[reading.cell]
    return np.mean([run.outputs.metrics[reading.metric].value for run in runs])


def verdict_with(means, claim, results):
    """The verdict if these readings had these means, and the run had all that the claim needs."""
    planted = copy.copy(results)  # which keeps its slow numbering of the test examples
    runs = planted.runs = dict(results.runs)
    for reading, mean in means.items():
        shift = mean - mean_of(reading, results)
        runs[reading.cell] = [
            replace(run, outputs=with_mean(run.outputs, reading.metric, shift))
            for run in runs[reading.cell]
        ]
    return judge(dataclasses.replace(claim, needs=()), planted, str).verdict


def extreme_means(claim, results):
    """Plants that move one reading of each part as far down, or up, as its metric can go."""
    for moved in zip(*(readings_of(quantity) for quantity, _ in claim.conditions), strict=False):
        for end, sign in enumerate([-1, 1]):
            limits = {reading: results.estimate(reading).limits[end] for reading in moved}
            far = {reading: sign * (100 * abs(mean_of(reading, results)) + 1) for reading in moved}
            yield {r: limits[r] if np.isfinite(limits[r]) else far[r] for r in moved}


@pytest.mark.parametrize("study", STUDIES)
def test_every_claim_says_what_would_refute_it_and_some_result_does(study):
    suite, results = published(study)
    assert [claim.id for claim in suite.claims.values() if not claim.refuted_by] == []
    unfalsifiable = [
        claim.id
        for claim in suite.claims.values()
        if "refuted" not in (verdict_with(m, claim, results) for m in extreme_means(claim, results))
    ]
    assert unfalsifiable == []


@pytest.mark.parametrize("study", STUDIES)
def test_no_effect_supports_only_the_claims_of_no_effect(study):
    suite, results = published(study)
    supported = set()
    for claim in suite.claims.values():
        means, common = {}, {}
        for quantity, _ in claim.conditions:
            first, *others = readings_of(quantity)
            if others:
                mean = common.setdefault(first.metric, mean_of(first, results))
                means |= dict.fromkeys([first, *others], mean)
        if means and verdict_with(means, claim, results) == "supported":
            supported.add(claim.id)
    assert supported <= CLAIMS_OF_NO_EFFECT


@pytest.mark.parametrize("id", MAIN_CLAIMS)
def test_a_main_claim_follows_the_planted_result(id):
    suite, results = published(id.partition(".")[0])
    claim, (parameter, *outcomes) = suite.claims[id], MAIN_CLAIMS[id]
    plants = [{r: by[r.cell.params[parameter]] for r in claim.readings()} for by in outcomes]
    assert [verdict_with(means, claim, results) for means in plants] == ["supported", "refuted"]
