"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SLOW = re.compile(r"bovw|vit|dct|leakage|data fetch|--scheduler|--jobs")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


@pytest.fixture
def reader(project):
    """What the pages take their reader to have at hand."""
    shutil.copytree(ROOT / "examples", "examples")
    Path("evaluation").symlink_to(ROOT / "evaluation")
    for seed, part in enumerate(["train", "test"]):
        Path("photos", part).mkdir(parents=True)
        pixels = np.random.default_rng(seed).integers(256, size=(40, 40), dtype=np.uint8)
        Image.fromarray(pixels).save(f"photos/{part}/one.png")
    shutil.make_archive("photos", "zip", "photos")
    return project


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(reader, page, monkeypatch):
    reader.run("init")
    monkeypatch.syspath_prepend(Path.cwd())
    names = {}
    exec(Path("examples/sklearn_suite.py").read_text().partition("strong, weak")[0], names)
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("name", ["suites", "gates", "goldens", "leaks", "duplicates", "store"])
def test_commands_give_the_status_that_their_page_says(reader, name):
    if name != "gates":
        reader.run("init")
    lines = "".join(blocks(ROOT / "docs" / f"{name}.md", "sh")).splitlines()
    commands = [line for line in lines if line.startswith("claimbench") and not SLOW.search(line)]
    assert commands
    for line in commands:
        if "after that edit" in line:
            suite = Path("model_suite.py")
            suite.write_text(suite.read_text().replace("max_iter=1000", "C=0.0001"))
        finished = reader.run(*shlex.split(line, comments=True)[1:])
        assert finished.status == ("exits 1" in line), line + finished.out + finished.err


def roughly(text):
    """Without padding and decimals, which another version of a library may change."""
    return re.sub(r"\.\d+", "", " ".join(text.split()))


@pytest.mark.parametrize("block", blocks(PAGES[0], "console"), ids=lambda block: block.split()[2])
def test_the_readme_shows_what_its_commands_print(reader, block):
    for line in block.splitlines():
        if line.startswith("$ claimbench "):
            printed = reader.run(*shlex.split(line)[2:]).out
        elif line.startswith("$ "):
            program, *arguments = shlex.split(line)[1:]
            subprocess.run(
                [{"python": sys.executable}.get(program, program), *arguments], check=True
            )
        else:
            assert roughly(line) in roughly(printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
