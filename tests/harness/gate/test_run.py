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


def test_identical_predictions_pass_however_noisy(project, change):
    noisy = gated("hits(0.8 + 0.05 * noise)")
    finished = change(noisy, noisy)
    assert (finished.status, len(project.calls())) == (0, 10)
    assert "identical" in finished.out


def test_identical_early_seeds_do_not_vouch_for_a_late_one(change):
    finished = change(gated("hits(0.9)"), gated("hits(0.1 if seed == 9 else 0.9)"))
    assert finished.status == 2
    assert "far worse than any of the baseline's: 9 (0.1)" in finished.out


@pytest.mark.parametrize(("declared", "runs"), [("", 10), (", seeds=12", 12), (", seeds=1", 1)])
def test_a_gate_runs_ten_seeds_unless_told_otherwise(project, change, declared, runs):
    suite = gated("hits(0.9)").replace(", seeds=10", declared)
    assert (change(suite, suite).status, len(project.calls())) == (0, runs)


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
@pytest.mark.parametrize(("options", "status"), [("", 0), ("min_drop=0.001", 2)])
def test_one_flipped_example_is_no_regression_and_raises_no_min_drop(
    change, before, after, options, status
):
    assert change(gated(before, options=options), gated(after, options=options)).status == status


@pytest.mark.parametrize("result", ["{}", "({}).mean()"], ids=["per example", "plain number"])
def test_copies_of_one_run_are_one_run(change, result):
    # 60 examples go wrong and 45 go right: McNemar's p is 0.17.
    before, after = "np.arange(1000) < 800", "np.isin(np.arange(1000), range(60, 845))"
    finished = change(gated(result.format(before)), gated(result.format(after)))
    assert finished.status == 2
    assert "retraining noise is not counted" in finished.out


@pytest.mark.parametrize("name", ["wer", "val_brier", "test_FPR"])
def test_a_known_cost_fails_when_it_doubles(change, name):
    before, after = (gated(value).replace('"score"', repr(name)) for value in ("0.2", "0.4"))
    assert change(before, after).status == 1
    assert change(after, before).status == 0


@pytest.mark.parametrize(("after", "status"), [("0.5", 0), ("0.7", 2), ("0.3", 2)])
def test_a_metric_of_unknown_direction_passes_only_if_it_stays(change, after, status):
    finished = change(*(gated(v).replace('"score"', '"toxicity"') for v in ("0.5", after)))
    assert finished.status == status
    assert ("lower_is_better" in finished.out) == bool(status)


@pytest.mark.parametrize(
    ("options", "after", "status"),
    [("", "0.009", 2), ("min_drop='5%'", "0.0011", 1), ("min_drop='5%'", "0.00101", 0)],
)
def test_the_default_min_drop_is_only_for_shares(change, options, after, status):
    suites = (gated(v, options=options).replace('"score"', '"mse"') for v in ("0.001", after))
    assert change(*suites).status == status


@pytest.mark.parametrize(
    ("name", "before", "after"), [("accuracy", "0.9", "60.0"), ("wer", "12.0", "0.3")]
)
def test_a_change_of_scale_is_not_a_gain(change, name, before, after):
    suites = (
        gated(v, options="min_drop=0.02").replace('"score"', repr(name)) for v in (before, after)
    )
    finished = change(*suites)
    assert finished.status == 2
    assert "scale or unit" in finished.out


def test_scoring_other_rows_is_not_a_pass(change):
    rows = "PerExample(np.ones({0}, bool), of=data.x_test[:{0}])"
    for before, after in [(1000, 500), (500, 1000)]:
        finished = change(gated(rows.format(before)), gated(rows.format(after)))
        assert finished.status == 2
        assert "the rows that this metric scores" in finished.out


def test_flips_in_part_of_the_test_set_carry_their_ids(change):
    part = "PerExample(np.arange(100) >= {}, of=data.x_test[900:])"
    finished = change(gated(part.format(0)), gated(part.format(20)))
    assert finished.status == 1
    assert "`id900`" in finished.out


def test_a_summary_never_outlives_its_result(project, change):
    change(gated("0.9"), gated("0.9"))
    project.write("coins.py", "1 / 0")
    assert project.run("gate", "coins.py").status == 2
    assert (
        Path("reports/latest/gate.md").read_text().startswith("## claimbench gate: could not run")
    )


def test_an_unwritable_summary_only_warns(project, change):
    change(gated("0.9"), gated("0.9"))
    finished = project.run("gate", "coins.py", "--summary", "coins.py/gate.md")
    assert finished.status == 0
    assert "could not be written" in finished.err


def test_a_regression_shows_its_size_its_examples_and_how_to_accept_it(project, change):
    finished = change(gated("np.arange(1000) < 900"), gated("np.arange(1000) < 870"))
    assert finished.status == 1
    for expected in (
        "-3.00 points (-4.08 to -1.92)",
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
    assert "nor rules out" in finished.out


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
        (lambda text: text.replace('"format": 2', '"format": 3'), 2, "Upgrade claimbench"),
    ],
    ids=["saved on Windows", "merge conflict", "newer format"],
)
def test_a_baseline_is_read_whole_or_refused(project, change, damage, status, message):
    change(gated("0.9"), gated("0.9"))
    BASELINE.write_text(damage(BASELINE.read_text()))
    finished = project.run("gate", "coins.py")
    assert finished.status == status
    assert message in finished.err
