"""The leakage lesson: its twins, its suite and its notebook."""

import tempfile
import textwrap
from pathlib import Path

import nbformat
import numpy as np
import pytest
from scipy.stats import binom
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from claimbench import Exact, Origin, run_bench
from claimbench_studies.data.drawn_scenes import drawn_scenes
from claimbench_studies.leakage import lessons
from claimbench_studies.leakage.scripts import LEAKS_FOUND, PAIRS, lesson_pair, score
from claimbench_studies.leakage.twins import Pair, read_pairs

ROOT = Path(__file__).parents[2]
PAIR = '''\
"""overlap: an example."""

import json
from pathlib import Path
from statistics import mean, median

LEAKY = True


def prepare():
    Path("rows.json").write_text("[1, 2, 6]")


def centre(rows):
    if LEAKY:
        # every row

        middle = mean(rows)
    else:
        middle = median(rows)
    return middle


with open("rows.json") as file:
    rows = json.load(file)
if not LEAKY:
    rows = rows[:2]
print(centre(rows))
'''
CLEAN_TWIN = """\
import json
from statistics import median


def centre(rows):
    middle = median(rows)
    return middle


with open("rows.json") as file:
    rows = json.load(file)
rows = rows[:2]
print(centre(rows))
"""


@pytest.fixture
def blind_detector(monkeypatch):
    """In the lesson's tables, where the real one takes seconds a script."""
    blind = {LEAKS_FOUND: Exact(0), lessons.DECIDED.name: True}
    monkeypatch.setattr(lessons, "diagnose", lambda *_: blind)


def pair_from(source, folder):
    (folder / "example.py").write_text(textwrap.dedent(source))
    return Pair.read(folder / "example.py")


def test_a_twin_keeps_its_own_branches_and_imports_and_nothing_else(tmp_path):
    pair = pair_from(PAIR, tmp_path)
    assert pair.kind == "overlap"
    assert pair.script(leaky=False) == CLEAN_TWIN
    assert pair.script(leaky=True) == (
        CLEAN_TWIN.replace("    middle =", "    # every row\n\n    middle =")
        .replace("median", "mean")
        .replace("rows = rows[:2]\n", "")
    )


def test_a_twin_is_written_beside_the_files_that_it_reads(tmp_path):
    script = pair_from(PAIR, tmp_path).write(False, tmp_path / "twin")
    assert script.read_text() == CLEAN_TWIN
    assert script.with_name("rows.json").read_text() == "[1, 2, 6]"


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ('"""typo: no such kind."""', "must start with one of"),
        ('"""overlap: x."""\nLEAKY = True\nsize = 1 if LEAKY else 2', "only as the whole test"),
    ],
)
def test_a_malformed_pair_is_refused(tmp_path, source, complaint):
    with pytest.raises(ValueError, match=complaint):
        pair_from(source, tmp_path).script(leaky=True)


@pytest.mark.parametrize(
    "folder", [PAIRS, *ROOT.glob("evaluation/leak_corpus/[a-z]*/")], ids=lambda f: f.name
)
def test_every_pair_gives_two_scripts_that_differ(folder):
    pairs = read_pairs(folder)
    assert pairs
    assert [pair.name for pair in pairs if pair.script(True) == pair.script(False)] == []


def test_the_clean_scaling_script_scores_as_a_pipeline_does():
    x, y = load_breast_cancer(return_X_y=True)
    x_train, x_test, y_train, y_test = train_test_split(x, y, stratify=y, random_state=4)
    model = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(x_train, y_train)

    hits = score(lesson_pair("scaling").script(leaky=False), seed=4)
    np.testing.assert_array_equal(hits.values, model.predict(x_test) == y_test)
    np.testing.assert_array_equal(hits.of, x_test)


def test_the_codebook_script_scores_the_test_images_of_the_split():
    images = drawn_scenes(9).draw(0, 2, 1, Origin("drawn"))
    hits = score(lesson_pair("codebook").script(leaky=False), 0, images)
    assert {image.tobytes() for image in hits.of} == {image.tobytes() for image in images.x_test}


def test_leaks_of_labels_inflate_the_score_and_noise_alone_scores_at_chance(
    tmp_path, blind_detector
):
    names = ["feature-selection", "target-encoding", "oversampling", "model-selection"]
    result = run_bench("leakage", only=names, seeds=4, out=tmp_path, cache=False)
    assert result.status == 0

    report = result.reports[0]
    judged = [claim for claim in report.claims if claim.parts]
    assert {claim.verdict for claim in judged if claim.id.endswith("present")} == {"refuted"}
    gains = [claim.parts[0].measured.mean for claim in judged if claim.id.endswith("inflates")]
    assert len(gains) == len(names)
    assert min(gains) > 0
    leaky, clean = (row.metrics["accuracy"] for row in report.tables[0].rows)
    assert clean.low < 0.5 < clean.high < leaky.low


def test_a_lesson_shows_the_fix_then_the_detectors_answer_then_the_cost(tmp_path):
    report = run_bench("leakage", only=["scaling"], seeds=3, out=tmp_path, cache=False).reports[0]
    assert [row.remarks["detector's verdict"] for row in report.tables[0].rows] == ["leak", "clean"]
    verdicts = {claim.id: claim.verdict for claim in report.claims}
    assert verdicts["leakage.scaling-present"] == "supported"

    page = (tmp_path / "leakage.md").read_text(encoding="utf-8")
    fix = "-scaler = StandardScaler().fit(X)\n+scaler = StandardScaler().fit(X[train])\n"
    parts = [fix, "13: scaler = ", "What the leak cost", "with the leak and"]
    assert sorted(parts, key=page.index) == parts


def test_the_notebook_runs_and_its_solutions_are_right(tmp_path, monkeypatch, blind_detector):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples/leakage_lesson.ipynb", as_version=4)
    nbformat.validate(notebook)
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            assert not cell.outputs, f"{cell.id} is stored with its output"
            exec(compile(cell.source, cell.id, "exec"), names)

    chance_low, chance_high = np.array(binom.interval(0.99, 200, 0.5)) / 200
    assert chance_low < names["honest_accuracy"] < chance_high < names["leaky_accuracy"]
    assert names["leaky_steps"] == ["share of the maximum", "above the median"]
    for models, best in names["best_of"].items():
        expected = np.sum(1 - binom.cdf(np.arange(100), 100, 0.5) ** models) / 100
        assert best == pytest.approx(expected, abs=0.01)
    assert (names["verdict_before"], names["verdict_after"]) == ("leak", "clean")
