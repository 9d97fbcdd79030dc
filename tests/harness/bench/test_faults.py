"""Interruptions, bad disks and mistakes: nothing is lost, and no wrong number comes out."""

import errno
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

OUT = Path("reports/latest")
SUITE = """
    import os, signal

    @stage()
    def level():
        log("stage")
        return np.full(100, 0.75)

    @suite.experiment(numbers, seeds=4)
    def main(data, seed, workdir):
        if seed == 2 and os.path.exists("interrupt"):
            os.remove("interrupt")
            signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
            signal.raise_signal(signal.SIGINT)
        log("ran")
        return {"accuracy": hits(level().mean(), seed), "size": Measured(123456)}

    suite.gate(main, "accuracy")
"""


def means():
    metrics = json.loads((OUT / "coins.json").read_text())["tables"][0]["rows"][0]["metrics"]
    return metrics["accuracy"]["mean"], metrics["size"]["mean"]


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def fill_disk(monkeypatch, is_full):
    write = Path.write_bytes

    def write_part(path, content):
        if not is_full(path, content):
            return write(path, content)
        write(path, content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_part)


def test_ctrl_c_keeps_finished_runs_and_is_no_failed_check(project):
    project.suite(SUITE)
    Path("interrupt").touch()
    command = [sys.executable, "-m", "claimbench", "bench", "coins.py"]
    stopped = subprocess.run(command, capture_output=True, text=True)
    assert stopped.returncode == 130
    assert "Traceback" not in stopped.stderr
    project.calls()
    project.run(*shlex.split(stopped.stderr.partition("To continue: claimbench")[2]))
    assert project.calls() == ["ran", "ran"]


def test_a_store_that_cannot_be_written_costs_no_result(project):
    project.suite(SUITE)
    Path(".claimbench").write_text("a file, where even root cannot make a folder")
    finished = project.run("bench", "coins.py")
    assert (finished.status, means()) == (0, (0.75, 123456))
    assert "not stored" in finished.err


def test_a_full_disk_leaves_the_old_report_whole(project, monkeypatch):
    project.suite(SUITE)
    project.run("bench", "coins.py")
    before = files(OUT)
    project.suite(SUITE.replace("0.75", "0.5"))
    with monkeypatch.context() as patch:
        fill_disk(patch, lambda path, content: b"Written by claimbench" in content)
        finished = project.run("bench", "coins.py")
    assert (finished.status, files(OUT)) == (2, before)
    assert "No space left" in finished.err
    project.calls()
    project.run("bench", "coins.py", "--resume")
    assert (project.calls(), means()) == ([], (0.5, 123456))


def test_a_full_disk_leaves_the_old_baseline_whole(project, monkeypatch):
    project.suite(SUITE)
    project.run("gate", "coins.py", "--update")
    before = files("golden")
    project.suite(SUITE.replace("0.75", "0.5"))
    fill_disk(monkeypatch, lambda path, content: "golden" in path.parts)
    assert project.run("gate", "coins.py", "--update").status == 2
    assert files("golden") == before


def test_a_changed_digit_in_the_store_gives_no_wrong_number(project):
    project.suite(SUITE, inputs=[])
    project.run("bench", "coins.py")
    for path, content in files(".claimbench").items():
        damaged = content.replace(b"123456.0", b"923456.0").replace(b"\xe8?", b"\xe0?")
        path.write_bytes(damaged)
    project.calls()
    project.run("bench", "coins.py")
    assert (project.calls(), means()) == (["ran", "stage", "ran", "ran", "ran"], (0.75, 123456))


def test_the_cache_can_be_listed_and_cleared(project):
    project.suite(SUITE, inputs=[])
    project.run("bench", "coins.py")
    assert project.run("cache", "list").out.split()[:2] == ["4", "files"]
    assert project.run("cache", "clear").status == 0
    assert project.run("cache", "list").out.split()[:2] == ["0", "files"]
    assert means() == (0.75, 123456)


@pytest.mark.parametrize(
    ("command", "mistake"),
    [
        ("bench", 'suite.claim("a", "A.", main["acuracy"], above(0))'),
        ("gate", 'suite.gate(main, "acuracy")'),
        ("bench", "main.at(levle=1)"),
        ("bench", 'suite.experiment(numbers, grid={"k": [1]}, id="b")(lambda data, K: {})'),
        ("bench", 'suite.experiment(numbers, id="main")(lambda data: {"a": 1})'),
        ("bench", 'suite.experiment(numbers, id="b")(lambda data: 0.9)'),
        ("bench", 'suite.experiment(numbers, id="b")(lambda data: {"a": np.ones(3)})'),
    ],
)
def test_a_mistake_in_a_suite_is_reported_with_its_line(project, command, mistake):
    project.suite(f"{SUITE}    {mistake}")
    finished = project.run(command, "coins.py", *["--update"] * (command == "gate"))
    line = len(Path("coins.py").read_text().splitlines())
    assert finished.status == 2
    assert f"coins.py, line {line}" in finished.out + finished.err


def test_control_characters_reach_neither_terminal_nor_report(project):
    project.suite(SUITE + r'    suite.claim("a", "\x1b[2J\u202eA.", main["accuracy"], above(0))')
    shown = project.run("bench", "coins.py").out + (OUT / "coins.md").read_text()
    assert "[2J" in shown
    assert "\x1b" not in shown
    assert "\u202e" not in shown


def test_printing_survives_a_pipe_in_a_windows_code_page(project):
    project.suite(SUITE + r'    suite.claim("a", "\u4e2d \u2265 0.", main["accuracy"], above(0))')
    command = [sys.executable, "-m", "claimbench", "bench", "coins.py"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u4e2d \u2265 0." in printed


def test_a_control_character_in_a_plot_raises_no_warning(project, recwarn):
    project.suite(SUITE.replace('"size"', r'"\x1b[2J"').replace("123456", "seed"))
    assert project.run("bench", "coins.py").status == 0
    assert not [warning for warning in recwarn if "\x1b" in str(warning.message)]
