import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from claimbench import DataError, Predictions, Split, Suite, compare_files, run_gates

SIZE = 3000
RNG = np.random.default_rng(0)
LABELS = (RNG.random(SIZE) < 0.4).astype(int)
SIGNAL = 2 * LABELS - 1 + RNG.normal(size=SIZE)


def model(noise, seed=1, size=SIZE):
    score = 1 / (1 + np.exp(-SIGNAL - noise * np.random.default_rng(seed).normal(size=SIZE)))
    columns = {"label": LABELS, "prediction": (score > 0.5).astype(int), "score": score.round(4)}
    city = np.where(np.arange(SIZE) % 3, "Zürich", "New York, NY")
    return pd.DataFrame({"id": [f"{n:04}" for n in range(SIZE)], **columns, "city": city})[:size]


def save(name, table):
    Path(name).parent.mkdir(exist_ok=True)
    table.to_csv(name, index=False)
    return name


def compared(old, new, **options):
    return compare_files(save("old.csv", old), save("new.csv", new), **options).as_json()


@pytest.fixture(autouse=True)
def in_a_project(project):
    return project


@pytest.mark.parametrize(("noise", "status", "verdict"), [(0.1, 0, "pass"), (1, 1, "regression")])
def test_the_command_prints_json_or_a_summary(project, noise, status, verdict):
    old, new = model(0), model(noise)
    files = save("old.csv", old), save("new.csv", new.sample(frac=1, random_state=0))
    finished = project.run("compare", *files, "--json", "--metric", "auc")
    printed = json.loads(finished.out)
    assert (finished.status, printed["verdict"], printed["rows"]) == (status, verdict, SIZE)
    (auc,) = printed["metrics"]
    before, after = (metrics.roc_auc_score(LABELS, side.score) for side in (old, new))
    assert (auc["name"], auc["slice"]) == ("auc", None)
    assert [auc["old"], auc["new"], auc["difference"]] == pytest.approx(
        [before, after, after - before]
    )
    assert auc["low"] < auc["difference"] < auc["high"]

    finished = project.run("compare", *files)
    assert finished.status == status
    assert "retraining noise is not counted" in finished.out
    assert ("Right to wrong: `00" in finished.out) == bool(status)
    assert Path("reports/latest/compare.md").read_text() == finished.out


def test_identical_files_differ_by_exactly_nothing():
    result = compared(model(0), model(0))
    assert result["verdict"] == "pass"
    assert {(row["low"], row["high"]) for row in result["metrics"]} == {(0, 0)}


def test_compare_and_gate_are_one_test():
    suite, tables = Suite("door"), [model(0)]

    @suite.dataset
    def rows():
        return Split([], SIGNAL, [], LABELS, groups=np.arange(SIZE) // 10)

    @suite.experiment(rows, seeds=1)
    def stored(data):
        return Predictions(tables[-1].prediction, scores=tables[-1].score)

    suite.gate(stored, "auc")
    run_gates(suite, update=True)
    tables.append(model(0.5))
    old, new = (table.assign(patient=np.arange(SIZE) // 10) for table in tables)
    (auc,) = compared(old, new, metrics=["auc"], group="patient")["metrics"]
    assert run_gates(suite).suites[0].findings[0].interval == pytest.approx(
        (auc["low"], auc["high"])
    )


def test_folders_count_the_noise_between_runs():
    for name, noises in (("old", [0, 0.1, 1.2]), ("new", [1.0, 0.1])):
        for seed, noise in enumerate(noises):
            save(f"{name}/seed{seed}.csv", model(noise, seed))
    assert compare_files("old/seed0.csv", "new/seed0.csv").status == 1
    assert compare_files("old", "new").status == 2


SAVED = {
    "new.tsv": lambda table, path: table.to_csv(path, sep="\t", index=False),
    "new.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "new.parquet": lambda table, path: table.set_index("id").to_parquet(path),
    "german.CSV": lambda table, path: table.to_csv(
        path, sep=";", decimal=",", encoding="utf-8-sig"
    ),
    "titled.csv": lambda table, path: path.write_text(
        "Run 7\n\n" + table.rename(columns=str.title).to_csv(lineterminator=",\n") + ",,,\n",
        "utf-8",
    ),
    "spelt.csv": lambda table, path: table.astype(
        {"id": int, "label": bool, "prediction": float}
    ).to_csv(path),
    "mac.csv": lambda table, path: table.replace("Zürich", "Zu\u0308rich ").to_csv(path),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(name):
    expected = compared(model(0, size=200), model(0.5, size=200), by=["city"])
    SAVED[name](model(0.5, size=200), Path(name))
    assert compare_files("old.csv", name, by=["city"]).as_json() == expected


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("id", "0003", r"new.csv, line 9: The id 0003 is repeated from line 5"),
        ("id", "", "line 9: The id is empty"),
        ("label", 1 - LABELS[7], "labels disagree for 1 ids. 0007 is .* new.csv, line 9"),
        ("label", "", "line 9: The label is empty"),
        ("prediction", "NaN", "line 9: The prediction 'NaN' is not a finite number"),
        ("score", "inf", "line 9: The score 'inf' is not a finite number"),
        ("score", "1,234", "line 9: The score '1,234' is not a finite number"),
    ],
)
def test_a_faulty_cell_is_named(column, value, message):
    new = model(0, size=100).astype(object)
    new.loc[7, column] = value
    with pytest.raises(DataError, match=message):
        compared(model(0, size=100), new)


def test_only_shared_ids_are_compared_and_too_few_are_refused(project):
    files = save("old.csv", model(0)), save("new.csv", model(0)[2:])
    finished = project.run("compare", *files, "--json")
    assert json.loads(finished.out)["rows"] == SIZE - 2
    assert "2 only in OLD (0000, 0001)" in finished.err
    with pytest.raises(DataError, match="too few"):
        compared(model(0), model(0)[2000:])


def test_labels_and_slices_can_be_in_a_file_of_their_own():
    old, new, options = model(0), model(0.3), {"by": ["city"]}
    labels = save("labels.csv", old[["id", "label", "city"]][::-1])
    bare = [table.drop(columns=["label", "city"]) for table in (old, new)]
    assert compared(*bare, labels=labels, **options) == compared(old, new, **options)
    with pytest.raises(DataError, match="--labels FILE"):
        compared(*bare)


def test_a_drop_in_one_slice_fails_though_the_whole_holds():
    old = model(0).assign(prediction=LABELS, part=np.arange(SIZE) % 20)
    new = old.assign(prediction=LABELS ^ ((old.part == 7) & (old.index < 480)))
    assert compared(old, new, metrics=["accuracy"])["verdict"] == "pass"
    assert compared(old, new, metrics=["accuracy"], by=["part"])["verdict"] == "regression"


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ([], 2),
        (["--min-drop", "5%"], 2),
        (["--min-drop", "5%", "--lower-is-better", "cost"], 1),
        (["--min-drop", "cost=50%", "--lower-is-better", "cost"], 0),
        (["--min-drop", "5%", "--higher-is-better", "cost"], 0),
    ],
)
def test_a_column_s_mean_needs_a_direction_and_a_min_drop(project, options, status):
    old = model(0).assign(cost=10 + SIGNAL)
    files = save("old.csv", old), save("new.csv", old.assign(cost=1.1 * old.cost))
    assert project.run("compare", *files, "--metric", "cost", *options).status == status


@pytest.mark.parametrize(
    ("metric", "expected"), [("macro-f1", metrics.f1_score), ("precision", metrics.precision_score)]
)
def test_slicing_by_label_gives_each_class_s_own_figure(metric, expected):
    new = model(0.5)
    rows = compared(model(0), new, metrics=[metric], by=["label"])["metrics"][1:]
    assert [row["slice"] for row in rows] == ["label=0", "label=1"]
    assert [row["new"] for row in rows] == pytest.approx(
        expected(LABELS, new.prediction, average=None)
    )


def test_fractions_get_the_metrics_of_a_regression():
    old = pd.DataFrame({"id": range(SIZE), "label": SIGNAL, "prediction": SIGNAL + LABELS / 2})
    result = compared(old, old.assign(prediction=SIGNAL + LABELS), min_drop="5%")
    assert [row["name"] for row in result["metrics"]] == ["rmse", "mae", "r2"]
    assert result["verdict"] == "regression"


def test_scores_for_the_other_class_cannot_turn_a_drop_into_a_gain():
    names = np.array(["stay", "churn"])
    old, new = (model(n).assign(label=names[LABELS]).drop(columns="prediction") for n in (0, 1))
    assert compared(old, new, metrics=["auc"])["verdict"] == "undecided"
    assert compared(old, new, metrics=["auc"], positive="churn")["verdict"] == "regression"


def samples(folder, task, strict, named_filters=True, document="a"):
    lines = [
        {
            "doc_id": row,
            "doc": {"level": row % 2},
            "filtered_resps": ["1"],
            "doc_hash": f"{document}{row}",
        }
        | ({"filter": name, "metrics": ["exact_match", "bleu"]} if named_filters else {})
        | {"exact_match": float(row < right), "bleu": ["gold", "guess"]}
        for name, right in (("strict-match", strict), ("flexible-extract", 350))
        for row in range(400)
    ]
    Path(folder).mkdir(exist_ok=True)
    path = Path(folder, f"samples_{task}_2026-01-02T03-04-05.678901.jsonl")
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.mark.parametrize(("named", "first"), [(True, "strict-match"), (False, "filter-1")])
def test_lm_evaluation_harness_samples_are_compared_filter_by_filter(named, first):
    result = compare_files(samples("old", "sums", 300, named), samples("new", "sums", 260, named))
    strict, flexible = result.as_json()["metrics"]
    assert (result.status, result.rows) == (1, 400)
    assert (strict["name"], strict["old"], strict["new"]) == (f"exact_match,{first}", 0.75, 0.65)
    assert flexible["difference"] == 0
    assert "bleu" in result.suites[0].notes[0]


def test_a_folder_of_samples_is_one_run_sliced_by_task():
    for folder, strict in (("old", 300), ("new", 260)):
        samples(folder, "sums", strict)
        samples(folder, "long_sums", 300)
    rows = compare_files("old", "new", metrics=["exact_match,strict-match"]).as_json()["metrics"]
    assert {row["slice"]: round(row["difference"], 3) for row in rows} == {
        None: -0.05,
        "task=long_sums": 0,
        "task=sums": -0.1,
    }
    assert compare_files("old", "new", by=["level"]).as_json()["metrics"][1]["slice"] == "level=0"


def test_samples_of_other_documents_are_refused():
    with pytest.raises(DataError, match="not the same document"):
        compare_files(samples("old", "sums", 300), samples("new", "sums", 300, document="b"))
