"""A broad part of the corpus, and the whole lesson. evaluation/score_leaks.py runs every pair."""

from pathlib import Path

import pytest

from claimbench import Origin
from claimbench_studies.data.drawn_scenes import drawn_scenes
from claimbench_studies.leakage.scripts import PAIRS, write_scenes
from claimbench_studies.leakage.twins import Pair, read_pairs

CORPUS = Path(__file__).parents[3] / "evaluation/leak_corpus"
CULPRITS = {
    "click_rates_records": "",
    "codebook_pillow": "KMeans(",
    "exports_repeat_rows": "read_csv",
    "fit_on_everything": "model.fit(X, y)",
    "grid_search_not_nested": "search.fit(",
    "median_fill_passengers": ".median()",
    "select_k_best_cv": "SelectKBest(",
    "series_minmax_windows": "",
    "tfidf_two_files": "tfidf.fit(",
    "threshold_on_test": "argmax(",
    "torch_best_checkpoint": "acc > best_acc",
    "torch_dataset_random_split": "inputs.mean()",
    "upsample_minority": "resample(",
}


@pytest.mark.parametrize("name", CULPRITS)
def test_a_leak_is_found_at_its_line_and_its_twin_is_clean(check_script, tmp_path, name):
    pair = Pair.read(next(CORPUS.glob(f"*/{name}.py")))
    script = pair.write(True, tmp_path / "leaky")
    finding = check_script(script).findings[0]
    assert finding.kind == pair.kind
    assert CULPRITS[name] in script.read_text().splitlines()[finding.line - 1]
    twin = check_script(pair.write(False, tmp_path / "clean"))
    assert twin.verdict == "clean"
    assert twin.checked


@pytest.mark.parametrize("pair", read_pairs(PAIRS), ids=lambda pair: pair.name)
def test_every_script_of_the_lesson_is_decided(check_script, tmp_path, pair):
    if pair.name == "codebook":
        write_scenes(drawn_scenes(9).draw(0, 2, 1, Origin("drawn")), tmp_path)
    leaky, clean = (check_script(pair.write(twin, tmp_path), "0") for twin in (True, False))
    assert [finding.kind for finding in leaky.findings] == [pair.kind]
    assert clean.verdict == "clean"
