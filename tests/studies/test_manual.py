"""The study figures in the README are those of the published records."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
SUITE = "evaluation/manual_suite.py"
A_COUNT, A_FIGURE = r"(reports/vit\.md\) \| \d*)(\d)", r"(reference code gets \d+\.)(\d)"


def test_wrong_digits_in_the_readme_are_refuted_and_nothing_else_is(project):
    shutil.copytree(ROOT / "reports" / "records", "reports/records")
    project.write(SUITE, (ROOT / SUITE).read_text(encoding="utf-8"))
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    for digit in (A_COUNT, A_FIGURE):
        text = re.sub(digit, lambda found: f"{found[1]}{(int(found[2]) + 1) % 10}", text, count=1)
    Path("README.md").write_text(text, encoding="utf-8")

    finished = project.run("verify", SUITE)
    assert finished.status == 1
    assert (
        re.findall(r"(?m)^(?!supported)([\w-]+) +README.md, line", finished.out) == ["refuted"] * 2
    )
