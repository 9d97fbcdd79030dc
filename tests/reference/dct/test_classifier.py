import numpy as np
import pytest
import torch

from claimbench_reference.dct import FormulaClassifier, generate


def test_a_loaded_classifier_has_its_vocabulary_and_gives_the_same_answers(tmp_path):
    texts, classes = generate(110, np.random.default_rng(0))
    saved = FormulaClassifier.train(texts[:40], 10 * classes[:40], epochs=8, tokeniser="character")
    saved.save(tmp_path / "model")
    loaded = FormulaClassifier.load(tmp_path / "model")
    assert loaded.description == saved.description
    torch.testing.assert_close(loaded.model.state_dict(), saved.model.state_dict())
    answers = loaded.classify(texts[40:])
    assert answers == saved.classify(texts[40:])
    assert len(answers) == 70
    assert len(set(answers)) > 1
    assert set(answers) <= set(range(0, 100, 10))
    assert loaded.classify([]) == []


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="2 texts, 3 labels"):
        FormulaClassifier.train(["x", "y"], [0, 1, 1])
    with pytest.raises(TypeError, match="Give a list of texts"):
        FormulaClassifier.train("xy", [0, 1])
