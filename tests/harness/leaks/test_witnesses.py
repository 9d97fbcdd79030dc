"""Small scripts, one for each way that data enters, is modelled or is scored.

In a script, ``@`` marks the one place where the leaky twin and the clean one differ.
"""

import sqlite3
import textwrap
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

START = """\
import numpy as np, pandas as pd
from sklearn import metrics, preprocessing
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
"""
STEPS = {
    "READ": 'df = pd.read_csv("data.csv"); X, y = df[list("abcd")], df.y',
    "SPLIT": "Xa, Xb, ya, yb = train_test_split(X, y, random_state=0)",
    "SCORE": "print(LogisticRegression().fit(Xa, ya).score(Xb, yb))",
}
SCALE = "X = X / X.std(axis=0)"

PREPROCESSING = {
    "polars, lazily": (
        """import polars as pl
        df = pl.scan_csv("numbers.csv").with_columns(pl.col("a") - @).collect()
        train, test = df.head(300), df.tail(100)
        model = LogisticRegression().fit(train.drop("y"), train["y"])
        print(metrics.accuracy_score(test["y"], model.predict(test.drop("y"))))""",
        'pl.col("a").mean()',
        "1",
    ),
    "SQL": (
        """import sqlite3
        df = pd.read_sql("select a - @ a, b, y from t", sqlite3.connect("data.db"))
        X, y = df[["a", "b"]], df.y; SPLIT; SCORE""",
        "avg(a) over ()",
        "1",
    ),
    "a filter in a query": (
        """import sqlite3; database = sqlite3.connect("data.db")
        df = pd.read_sql("select * from t where a < @ order by b", database)
        X, y = df[["a", "b"]], df.y; SPLIT; SCORE""",
        "(select avg(a) + 1 from t)",
        "1",
    ),
    "dates": (
        "READ; day = pd.to_datetime(df.day)\nX = X.assign(age=(day - @).dt.days)\nSPLIT; SCORE",
        "day.mean()",
        "pd.Timestamp('2020')",
    ),
    "a second model, in NumPy": (
        """READ; X, y = X.to_numpy(), y.to_numpy(); SPLIT; SCORE
        weights = np.linalg.lstsq(@)[0]
        print(np.mean((Xb.dot(weights) > 0.5) == yb))""",
        "X, y",
        "Xa, ya",
    ),
    "chunks": (
        """shift = sum(@ for chunk in pd.read_csv("numbers.csv", chunksize=100))
        df = pd.concat(pd.read_csv("numbers.csv", chunksize=50))
        X, y = df[["a", "b"]] - shift, df.y; SPLIT; SCORE""",
        "chunk.a.mean()",
        "1",
    ),
    "read twice": (
        """top = @
        df = pd.read_csv("numbers.csv"); X, y = df[["a", "b"]] / top, df.y; SPLIT; SCORE""",
        'np.loadtxt("numbers.csv", delimiter=",", skiprows=1).max()',
        "2",
    ),
    "csv module": (
        """import csv
        X, y, top = [], [], 1
        for row in csv.DictReader(open("numbers.csv")):
            X.append([float(row["a"]), float(row["b"])]); y.append(row["y"])
            top = max(top, X[-1][0])
        X = np.array(X) / @; SPLIT; SCORE""",
        "top",
        "2",
    ),
    "written and read back": (
        """READ
        @
        X.assign(y=y).to_csv("ready.csv"); df = pd.read_csv("ready.csv")
        X, y = df[["a", "b"]], df.y; SPLIT; SCORE""",
        SCALE,
        "",
    ),
    "counts of an id": (
        "READ\nX = X.assign(n=@)\nSPLIT; SCORE",
        'df.groupby("user_id").a.transform("count")',
        "preprocessing.LabelEncoder().fit_transform(df.user_id)",
    ),
    "letters of a code": (
        """from sklearn.feature_extraction.text import TfidfVectorizer
        READ; X = df.code; SPLIT
        words = TfidfVectorizer(analyzer="char").fit(@)
        Xa, Xb = words.transform(Xa), words.transform(Xb); SCORE""",
        "X",
        "Xa",
    ),
    "a very common mode": (
        "READ\ndf.port = df.port.fillna(@)\nX = pd.get_dummies(df[['a', 'port']]); SPLIT; SCORE",
        "df.port.mode()[0]",
        "'S'",
    ),
    "one gap, late in the test rows": (
        """READ; X = df[["a", "gappy"]]; Xa, Xb, ya, yb = X[:300], X[300:], y[:300], y[300:]
        Xb = Xb.fillna(@.median())
        SCORE""",
        "Xb",
        "Xa",
    ),
    "outliers": (
        """READ
        df.drop(df[df.a > @].index, inplace=True)
        X, y = df[["a", "b"]], df.y; SPLIT; SCORE""",
        "df.a.quantile(0.9)",
        "2",
    ),
    "a window": (
        """READ; df["next"] = df.a.shift(-1)
        df["level"] = df.a.rolling(30, center=@).mean()
        df = df.dropna(subset=["level", "next"]); a, b = df[:300], df[300:]
        print(LinearRegression().fit(a[["level"]], a.next).score(b[["level"]], b.next))""",
        "True",
        "False",
    ),
    "a model in NumPy": (
        """READ; X, y = X.to_numpy(), y.to_numpy()
        @
        SPLIT; weights = np.linalg.lstsq(Xa, ya - 0.5)[0]
        print(np.mean((Xa.dot(weights) > 0) == ya), np.mean((Xb.dot(weights) > 0) == yb))""",
        SCALE,
        "",
    ),
    "lightgbm.train": (
        """import lightgbm; READ
        @
        SPLIT; model = lightgbm.train({"verbose": -1}, lightgbm.Dataset(Xa, ya), 3)
        print(((model.predict(Xb) > 0.5) == yb).mean())""",
        SCALE,
        "",
    ),
    "a display, and all rows predicted": (
        """READ
        @
        SPLIT; model = LogisticRegression().fit(Xa, ya); df["guess"] = model.predict(X)
        metrics.ConfusionMatrixDisplay.from_estimator(model, Xb, yb)""",
        SCALE,
        "",
    ),
    "a search, and a grid for a picture": (
        """READ
        @
        SPLIT; search = GridSearchCV(LogisticRegression(), {"C": [1, 2]}).fit(Xa, ya)
        print(search.best_score_, search.predict(np.linspace([0] * 4, [1] * 4, 50)))""",
        SCALE,
        "",
    ),
    "many cross-validations": (
        """READ
        @
        print(cross_val_score(LogisticRegression(), X, y, cv=2))
        print(cross_val_score(LogisticRegression(), X, y, cv=3))
        print(cross_val_score(LogisticRegression(), X, y, cv=4))
        print(cross_val_score(LogisticRegression(), X, y, cv=5))""",
        SCALE,
        "",
    ),
    "no model": (
        "READ; SPLIT; scaler = preprocessing.StandardScaler().fit(Xa)\nXb = scaler.@(Xb)",
        "fit_transform",
        "transform",
    ),
}
OVERLAP = {
    "SMOTE": (
        """from imblearn.over_sampling import SMOTE; READ; y = df.a > 1
        @
        SPLIT; Xa, ya = SMOTE().fit_resample(Xa, ya); SCORE""",
        "X, y = SMOTE().fit_resample(X, y)",
        "",
    ),
    "a second model": (
        """import lightgbm; READ; SPLIT; SCORE
        model = lightgbm.train({"verbose": -1}, lightgbm.Dataset(@), 3)
        print(((model.predict(Xb) > 0.5) == yb).mean())""",
        "X, y",
        "Xa, ya",
    ),
}
SELECTION = {
    "early stopping": (
        """import lightgbm as lgb; READ; SPLIT; held = [lgb.Dataset(Xb, yb)]
        model = lgb.train({"verbose": -1}, lgb.Dataset(Xa, ya), 9, held, callbacks=[@])
        print(metrics.roc_auc_score(yb, model.predict(Xb)))""",
        "lgb.early_stopping(2)",
        "",
    ),
    "between models in NumPy": (
        """READ; X, y = X.to_numpy(), y.to_numpy(); SPLIT; Xa, Xv, ya, yv = train_test_split(Xa, ya)
        def fit(penalty): return np.linalg.solve(Xa.T.dot(Xa) + penalty * np.eye(4), Xa.T.dot(ya))
        best = min([1, 99], key=lambda penalty: metrics.mean_squared_error(@.dot(fit(penalty))))
        print(metrics.mean_squared_error(yb, Xb.dot(fit(best))))""",
        "yb, Xb",
        "yv, Xv",
    ),
}
TWINS = {"preprocessing": PREPROCESSING, "overlap": OVERLAP, "selection": SELECTION}


@pytest.fixture
def check(check_script, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcd"))
    table["y"] = (table.a + rng.normal(size=400) > 0).astype(int)
    table.to_csv(tmp_path / "numbers.csv", index=False)
    with closing(sqlite3.connect(tmp_path / "data.db")) as database:
        table.to_sql("t", database, index=False)
    table.assign(
        user_id=rng.integers(1000, 1100, 400),
        code=[f"X{number:04}" for number in rng.permutation(5000)[:400]],
        port=rng.choice(["S", "C", None], 400, p=[0.85, 0.1, 0.05]),
        day=pd.date_range("2020-01-01", periods=100).repeat(4),
        gappy=table.b.mask(table.index == 395),
    ).to_csv(tmp_path / "data.csv", index=False)

    def run(text):
        for library in ("polars", "lightgbm", "imblearn"):
            if library in text:
                pytest.importorskip(library)
        for name, step in STEPS.items():
            text = text.replace(name, step)
        first, _, rest = text.partition("\n")
        (tmp_path / "train.py").write_text(f"{START}{first}\n{textwrap.dedent(rest)}\n")
        return check_script(tmp_path / "train.py")

    return run


def lines_of(items):
    return [(item.kind, item.line - START.count("\n")) for item in items]


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in TWINS for name in TWINS[kind]])
def test_a_leak_is_found_at_its_line_and_its_twin_is_clean(check, kind, name):
    script, leaky, clean = TWINS[kind][name]
    line = script[: script.index("@")].count("\n") + 1
    assert lines_of(check(script.replace("@", leaky)).findings) == [(kind, line)]
    twin = check(script.replace("@", clean))
    assert twin.verdict == "clean", twin


def test_all_leaks_are_found_in_one_check(check):
    report = check(
        """READ; df["spare"] = df.a - df.a.mean()
        df["b"] = df.b - df.b.median()
        X = preprocessing.StandardScaler().fit_transform(df[["a", "b"]])
        X, y = np.vstack([X, X[:200]]), np.concatenate([y, y[:200]])
        SPLIT; SCORE"""
    )
    assert lines_of(report.findings) == [("preprocessing", 2), ("preprocessing", 3), ("overlap", 4)]


def test_an_overlap_gives_its_share_and_the_score_with_and_without(check):
    (finding,) = check(
        """from sklearn.neighbors import KNeighborsClassifier; READ
        model = KNeighborsClassifier(1).fit(X[:340], y[:340])
        print(np.mean(model.predict(X[300:]) == y[300:]))"""
    ).findings
    assert "40 of the 100 test rows (40.0%)" in finding.message
    with_them, without = (float(word[:-1]) for word in finding.message.split()[-6::4])
    assert with_them == pytest.approx(40 + 0.6 * without, abs=0.1)  # a neighbour knows its own


def test_a_stray_repeat_is_a_note_and_hides_nothing(check):
    script = "READ\n@\nprint(LogisticRegression().fit(X[:301], y[:301]).score(X[300:], y[300:]))"
    clean, leaky = check(script.replace("@", "")), check(script.replace("@", SCALE))
    assert (clean.verdict, clean.notes[0].kind) == ("clean", "stray-repeat")
    assert lines_of(leaky.findings) == [("preprocessing", 2)]


@pytest.mark.parametrize(
    ("ids", "verdict"), [(range(600), "clean"), ([*range(400), *range(200)], "leak")]
)
def test_equal_rows_overlap_unless_their_ids_differ(check, tmp_path, ids, verdict):
    df = pd.read_csv(tmp_path / "numbers.csv")
    df = pd.concat([df, df[:200]])
    df.assign(visit_id=ids).to_csv(tmp_path / "data.csv", index=False)
    report = check("READ; SPLIT; SCORE")
    assert report.verdict == verdict
    assert ("look-alike-rows" in [note.kind for note in report.notes]) == (verdict == "clean")


@pytest.mark.parametrize(("start", "verdict"), [(0, "leak"), (100, "clean")])
def test_copies_are_found_between_files_with_other_columns_and_many_repeats(
    check, tmp_path, start, verdict
):
    flags = pd.DataFrame(np.random.default_rng(0).integers(2, size=(140, 20))).add_prefix("flag")
    flags["y"] = flags.flag0 ^ flags.flag1
    flags = flags.rename(columns={"flag3": "flag2"})  # a name can occur twice
    pd.concat([flags[:100]] * 30).assign(comment=None).to_csv(tmp_path / "train.csv", index=False)
    flags[start : start + 40].assign(batch=1).to_csv(tmp_path / "test.csv", index=False)
    report = check(
        """train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
        model = LogisticRegression().fit(train.filter(like="flag"), train.y)
        print(model.score(test.filter(like="flag"), test.y))"""
    )
    assert report.verdict == verdict


def test_what_the_data_means_is_noted_and_leaves_the_verdict_alone(check):
    report = check("READ\nX = X.assign(paid=y * 30)\nSPLIT\nSCORE")
    assert report.verdict == "clean"
    assert lines_of(report.notes) == [
        ("shared-id", 3),
        ("shuffled-dates", 3),
        ("giveaway-column", 4),
    ]
    by_user = (
        "READ; late = df.user_id > 1070; Xa, Xb, ya, yb = X[~late], X[late], y[~late], y[late]"
    )
    assert [note.kind for note in check(f"{by_user}; SCORE").notes] == ["shuffled-dates"]
    by_day = "READ; Xa, Xb, ya, yb = X[:300], X[300:], y[:300], y[300:]"
    assert [note.kind for note in check(f"{by_day}; SCORE").notes] == ["shared-id"]


def test_a_comment_accepts_the_finding_on_its_line_and_no_other(check):
    script = f"READ\n{SCALE}  # claimbench: accept, the units are public\n@\nSPLIT; SCORE"
    accepted = check(script.replace("@", ""))
    assert (accepted.verdict, lines_of(accepted.notes)[0]) == ("clean", ("accepted", 2))
    report = check(script.replace("@", "X = preprocessing.scale(X)"))
    assert lines_of(report.findings) == [("preprocessing", 3)]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("READ; SPLIT; SCORE\n1 / 0", "train.py:6: ZeroDivisionError"),
        ("def broken(:", "SyntaxError"),
        ("READ; print(LogisticRegression().fit(X, y).score(X, y))", "No split was seen"),
        ("import time; READ; X = X + time.time() % 1; SPLIT; SCORE", "differ by themselves"),
        ("import os; os.system('touch made')", "start another program"),
        (
            "READ; df['row'] = pd.read_csv('data.csv').index // 4\n"
            "X = X.assign(n=df.groupby('row').a.transform('count'))\nSPLIT; SCORE",
            "train.py:6 pools test rows",
        ),
        (
            """import threading; READ; SPLIT; SCORE
            other = threading.Thread(target=lambda: LogisticRegression().fit(X, y).score(Xb, yb))
            other.start(); other.join()""",
            "another thread",
        ),
        (
            "READ; df = df.groupby('user_id').max(numeric_only=True)\n"
            "X, y = df[['a', 'b']], df.y; SPLIT; SCORE",
            "traced back only to train.py:5",
        ),
    ],
    ids=["crash", "syntax", "no split", "clock", "subprocess", "row numbers", "thread", "totals"],
)
def test_what_cannot_be_told_is_undecided_with_its_reason(check, tmp_path, script, reason):
    report = check(script)
    assert (report.verdict, report.status) == ("undecided", 2)
    assert reason in report.reason
    assert not (tmp_path / "made").exists()


def test_a_leak_is_reported_though_the_script_fails_later(check):
    report = check(f"READ; {SCALE}; SPLIT; SCORE; 1 / 0")
    assert report.verdict == "leak"
    assert "ZeroDivisionError" in str(report)


def test_test_files_can_be_named_where_no_split_shows(check, check_script, tmp_path):
    table = pd.read_csv(tmp_path / "numbers.csv")
    table[:300].to_csv(tmp_path / "a.csv", index=False)
    table[300:].to_csv(tmp_path / "b.csv", index=False)
    unnamed = check(
        """a, b = pd.read_csv("a.csv"), pd.read_csv("b.csv")
        LogisticRegression().fit(a[["a"]] / pd.concat([a, b]).a.max(), a.y)"""
    )
    assert unnamed.verdict == "undecided"
    script = tmp_path / "train.py"
    assert lines_of(check_script(script, test="b.*").findings) == [("preprocessing", 2)]
    assert "No table or image" in check_script(script, test="c.csv").reason
