from pathlib import Path

import pytest

BASELINE = Path("golden/coins/baselines/quick/numbers.json")


def gated(result, grid=(1,), options="", extra=""):
    return f"""
@suite.experiment(numbers, grid={{"cell": {list(grid)}}}, seeds=10)
def main(data, seed, cell):
    log(seed)
    noise = np.random.default_rng([seed, len({result!r})]).normal()
    return {{"score": {result}}}

suite.gate(main, "score", {options})
{extra}
"""


@pytest.fixture
def change(project):
    """Record a baseline from one suite, and gate another against it."""

    def run(before, after):
        project.suite(before)
        assert project.run("gate", "coins.py", "--update").status == 0
        recorded = BASELINE.read_bytes()
        project.calls()
        project.suite(after)
        finished = project.run("gate", "coins.py")
        assert BASELINE.read_bytes() == recorded
        return finished

    return run


def test_identical_predictions_pass_after_three_seeds(project, change):
    noisy = gated("hits(0.8 + 0.05 * noise)")
    assert change(noisy, noisy).status == 0
    assert project.calls() == ["0", "1", "2"]


def test_a_harmless_change_takes_every_seed_and_passes(project, change):
    finished = change(gated("hits(0.9 + 0.007 * noise)"), gated("hits(0.9 - 0.0070 * noise)"))
    assert finished.status == 0
    assert len(project.calls()) == 10
    assert "Smallest visible drop" in finished.out


@pytest.mark.parametrize(
    ("before", "after"),
    [("hits(0.9)", "hits(0.899)"), ("0.9", "0.899")],
    ids=["per example", "plain number"],
)
@pytest.mark.parametrize("options", ["", "min_drop=0.001"])
def test_one_flipped_example_is_no_regression(change, before, after, options):
    assert change(gated(before, options=options), gated(after, options=options)).status == 0


def test_a_regression_shows_its_size_its_examples_and_how_to_accept_it(project, change):
    finished = change(gated("np.arange(1000) < 900"), gated("np.arange(1000) < 870"))
    assert finished.status == 1
    for expected in (
        "3.00 points (3.00 to 3.00)",
        "`id870`",
        "and 20 more",
        "Wrong to right: none",
    ):
        assert expected in finished.out
    assert Path("reports/latest/gate.md").read_text() == finished.out
    accept = finished.out.split("```sh\nclaimbench ")[1].splitlines()[0]
    assert project.run(*accept.split()).status == 0
    assert project.run("gate", "coins.py").status == 0


def test_noise_that_would_hide_a_drop_is_undecided(change):
    finished = change(gated("hits(0.7 + 0.05 * noise)"), gated("hits(0.7 + 0.050 * noise)"))
    assert finished.status == 2
    assert "would usually hide" in finished.out


@pytest.mark.parametrize(("after", "status"), [("2.5", 1), ("1.9", 0)])
def test_lower_can_be_better(change, after, status):
    options = "lower_is_better=True, min_drop=0.1"
    assert change(gated("2.0", options=options), gated(after, options=options)).status == status


def test_a_gain_too_good_to_be_true_is_pointed_out(change):
    assert "too good to be true" in change(gated("hits(0.9)"), gated("hits(0.99)")).out
    assert "too good to be true" not in change(gated("hits(0.9)"), gated("hits(0.91)")).out


@pytest.mark.parametrize(
    ("after", "message"),
    [
        (gated("0.9", grid=[1]), "no longer gated"),
        (gated("0.9", grid=[1, 2], extra="suite.gates.clear()"), "no longer gated"),
        (gated("0.9", grid=[1, 2, 3]), "No baseline"),
        (gated("float('nan')", grid=[1, 2]), "NaN"),
        (gated("1 / 0", grid=[1, 2]), "ZeroDivisionError"),
        (gated("0.9", grid=[1, 2]).replace('{"score"', '{"renamed"'), "returns only renamed"),
    ],
    ids=["vanished cell", "vanished gate", "new cell", "NaN", "crash", "vanished metric"],
)
def test_the_gate_never_passes_what_it_did_not_compare(change, after, message):
    finished = change(gated("0.9", grid=[1, 2]), after)
    assert finished.status == 2
    assert message in finished.out


def test_changed_data_never_passes_but_is_still_compared(project, change):
    change(gated("hits(0.9)"), gated("hits(0.85)"))
    project.write("coins.py", Path("coins.py").read_text().replace("1200.0)", "1200.0) + 1"))
    finished = project.run("gate", "coins.py")
    assert finished.status == 2
    assert "The data changed" in finished.out
    assert "5.00 points" in finished.out


@pytest.mark.parametrize("body", [gated("0.9"), ""], ids=["no baseline", "no gate"])
def test_nothing_to_compare_is_undecided_and_writes_no_baseline(project, body):
    project.suite(body)
    assert project.run("gate", "coins.py").status == 2
    assert not Path("golden").exists()


def test_a_failed_update_keeps_the_baseline(project, change):
    change(gated("0.9"), gated("0.5 if seed < 9 else float('nan')"))
    recorded = BASELINE.read_bytes()
    assert project.run("gate", "coins.py", "--update").status == 2
    assert BASELINE.read_bytes() == recorded


@pytest.mark.parametrize(
    ("damage", "status", "message"),
    [
        (lambda text: "\ufeff" + text.replace("\n", "\r\n"), 0, ""),
        (lambda text: "<<<<<<< HEAD\n" + text, 2, "is damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), 2, "Upgrade claimbench"),
    ],
    ids=["saved on Windows", "merge conflict", "newer format"],
)
def test_a_baseline_is_read_whole_or_refused(project, change, damage, status, message):
    change(gated("0.9"), gated("0.9"))
    BASELINE.write_text(damage(BASELINE.read_text()))
    finished = project.run("gate", "coins.py")
    assert finished.status == status
    assert message in finished.err
