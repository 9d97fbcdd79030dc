import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(("page", "answer"), [("bovw", "['flower']"), ("dct", "['inequality']")])
def test_a_recipe_ends_with_a_right_answer_in_a_new_process(tmp_path, monkeypatch, page, answer):
    manual = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    section = manual.partition("## Train, save, classify")[2]
    training, classifying = re.findall(r"(?ms)^```python\n(.*?)^```", section)[:2]
    monkeypatch.chdir(tmp_path)
    exec(training, {})
    assert subprocess.check_output([sys.executable, "-c", classifying], text=True).strip() == answer
