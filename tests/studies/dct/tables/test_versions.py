import hashlib
import json
import runpy

from sklearn.feature_extraction import text

from claimbench_studies.dct.tables.versions import PROBE, recorded


def test_every_recorded_release_was_tried_with_todays_probe():
    script = hashlib.sha256(PROBE.read_text().encode()).hexdigest()[:16]
    assert {line["script"] for line in recorded().values()} == {script}


def test_the_probe_sees_a_release_that_empties_a_list(monkeypatch, capsys):
    class EmptiesLists(text.CountVectorizer):
        def fit_transform(self, texts):
            return super().fit_transform(texts) * isinstance(self.vocabulary, dict)

    monkeypatch.setattr(text, "CountVectorizer", EmptiesLists)
    runpy.run_path(str(PROBE), run_name="__main__")
    counts = json.loads(capsys.readouterr().out)["counts"]
    assert (counts["mixed, list"], counts["mixed, dict"]) == (0, 4)
