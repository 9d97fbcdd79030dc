"""The study figures in the README and the manual are those of the published records."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
SUITE = "evaluation/manual_suite.py"
PLANTED = {
    "README.md": r"(reports/vit\.md\) \| \d*)(\d)",
    "docs/teaching.md": r"(\| \d+\.)(\d)(?=%)",
}


def test_a_wrong_digit_in_the_manual_is_refuted_and_nothing_else_is(project):
    shutil.copytree(ROOT / "reports" / "records", "reports/records")
    for name in (SUITE, *PLANTED):
        project.write(name, (ROOT / name).read_text(encoding="utf-8"))
    for name, digit in PLANTED.items():
        text = Path(name).read_text(encoding="utf-8")
        wrong = re.sub(digit, lambda found: f"{found[1]}{(int(found[2]) + 1) % 10}", text, count=1)
        Path(name).write_text(wrong, encoding="utf-8")

    finished = project.run("verify", SUITE)
    assert finished.status == 1
    assert re.findall(r"(?m)^(?!supported)[\w-]+ +(\S+), line", finished.out) == list(PLANTED)
