"""The pytest plugin, the starter project, the examples, downloads and stored formats."""

import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from xml.etree import ElementTree

import pytest

from claimbench import DataError, Download, cache_folder, read_report
from claimbench.running.store import Store

ROOT = Path(__file__).parents[3]


def test_init_writes_a_suite_that_works_and_overwrites_nothing(project):
    assert project.run("init").status == 0
    assert "claimbench gate model_suite.py" in Path(".github/workflows/claimbench.yml").read_text()
    for command in ("gate", "golden"):
        assert project.run(command, "model_suite.py", "--update").status == 0
        assert project.run(command, "model_suite.py").status == 0
    project.write("model_suite.py", "mine")
    assert project.run("init").status == 2
    assert Path("model_suite.py").read_text() == "mine"


@pytest.mark.parametrize("name", ["sklearn_suite.py", "torch_suite.py", "command_suite.py"])
def test_an_example_supports_its_claims_and_passes_its_gates(project, name):
    example = ROOT / "examples" / name
    assert project.run("bench", example).status == 0
    (report,) = map(read_report, Path("reports/latest").glob("*.json"))
    assert {claim.verdict for claim in report.claims} == {"supported"}
    assert project.run("gate", example, "--update").status == 0
    assert project.run("gate", example).status == 0


PINNED = """
    @suite.experiment(numbers)
    def main(data):
        return {{"accuracy": hits({})}}

    @suite.golden()
    def table():
        return [1, 2]

    suite.gate(main, "accuracy")
"""


def test_pytest_collects_gates_and_goldens(project, pytester):
    project.suite(PINNED.format(0.9))
    for command in ("gate", "golden"):
        project.run(command, "coins.py", "--update")
    pytester.runpytest_subprocess("coins.py", "-k", "table").assert_outcomes(passed=1, deselected=3)

    project.suite(PINNED.format(0.80))
    project.write("test_model.py", "from coins import suite")
    result = pytester.runpytest_subprocess("-n", "2", "--junitxml", "junit.xml")
    result.assert_outcomes(passed=3, failed=1)
    (failed,) = ElementTree.parse("junit.xml").findall(".//testcase[failure]")
    assert failed.get("name") == "gate[main-accuracy]"
    assert "10.00 points" in failed.find("failure").text


@pytest.fixture
def server(tmp_path):
    (tmp_path / "good").write_bytes(b"data")
    (tmp_path / "bad").write_bytes(b"dat")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_a_download_is_kept_only_whole_and_verified(server):
    def checksum(path):
        return hashlib.sha256(path.read_bytes()).hexdigest()

    download = Download("set.bin", f"{server}/good", hashlib.sha256(b"data").hexdigest(), checksum)
    for name, message in [("bad", "does not have the checksum"), ("absent", "404")]:
        with pytest.raises(DataError, match=message):
            download.fetch(f"{server}/{name}")
        assert list(cache_folder().iterdir()) == []
    path = download.fetch()
    assert download.fetch(f"{server}/absent") == path  # already there, so nothing is requested
    path.write_bytes(b"rot")
    assert download.fetch().read_bytes() == b"data"


@pytest.mark.parametrize("name", ["scenes", "cifar10"])
def test_fetch_rejects_a_wrong_file_from_a_mirror(project, server, name):
    finished = project.run("data", "fetch", name, "--url", f"{server}/good")
    assert finished.status == 2
    assert "does not have the checksum" in finished.err


def test_files_of_format_1_still_open(project):
    """These files were written once. Never regenerate them: a new format gets a new folder."""
    shutil.copytree(Path(__file__).parents[1] / "format_1", ".", dirs_exist_ok=True)
    assert "identical" in project.run("gate", "stored_suite.py").out
    assert project.run("gate", "stored_suite.py").status == 0
    assert project.run("golden", "stored_suite.py").status == 0
    assert read_report("report.json").claims[0].verdict == "supported"
    assert Store(Path("store")).load_run("run").outputs.metrics["accuracy"].examples().sum() == 36
