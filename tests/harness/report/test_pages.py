"""What a reader of a report sees, and in what order."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure

from claimbench import read_report
from claimbench.report.plots import plot_table

OUT = Path("reports/latest")
KERNELS = """
    @suite.experiment(numbers, grid={"kernel": ["linear", "rbf"]}, seeds=3, title="Kernels")
    def main(data, seed, kernel):
        level = 0.8 if kernel == "linear" else 0.9
        return {"accuracy": hits(level, seed), "features": Exact(64), "converged": True}

    linear, rbf = (cell["accuracy"] for cell in main.cells)
"""
GAIN = """
    suite.claim("gain", "RBF adds 8 points.", rbf - linear, about(0.08, within=0.06),
                refuted_by="a gain under 2 points")
"""
SWEEP = """
    @suite.experiment(numbers, grid={"k": [10, 100, 1000]}, seeds=3, role="lead", cites="paper")
    def sweep(data, seed, k):
        return {"accuracy": hits(0.5 + k / 4000, seed)}

    sweep.at(k=100).cite(accuracy=0.6)
"""


def bench(project, body):
    project.suite(body)
    assert project.run("bench", "coins.py").status == 0
    return read_report(OUT / "coins.json"), (OUT / "coins.md").read_text(encoding="utf-8")


def panels(table):
    figure = Figure()
    plot_table(figure, table)
    return figure.axes


def test_a_claimed_gain_is_shown_in_points_beside_its_figure_and_drawn_from_zero(project):
    report, page = bench(project, KERNELS + GAIN)
    assert re.search(r"\| rbf .*\| \+8\.0 points +\| \+10\.0 points \(", page)
    (panel,) = panels(report.tables[0])
    assert (
        " ".join(panel.get_xlabel().split()) == "accuracy: difference from kernel=linear (points)"
    )
    assert [list(line.get_xdata()) for line in panel.lines[-2:]] == [[8], [0, 0]]


def test_a_sweep_is_a_curve_on_a_log_axis(project):
    report, page = bench(project, SWEEP)
    (panel,) = panels(report.tables[0])
    assert panel.get_xscale() == "log"
    assert panel.lines[0].get_xydata().ravel() == pytest.approx([10, 50.2, 100, 52.5, 1000, 75])
    assert "accuracy, paper" in page


def test_a_log_sweep_may_start_at_zero(project):
    report, _ = bench(project, SWEEP.replace("[10, 100, 1000]", "[0, 10, 100, 1000]"))
    assert panels(report.tables[0])[0].get_xscale() == "symlog"


def test_a_sweep_with_no_limit_in_one_row_is_drawn_as_dots(project):
    unlimited = SWEEP.replace("1000]", "np.inf]").replace("k / 4000", "1 / k")
    report, _ = bench(project, unlimited)
    assert (report.tables[0].x, len(report.tables[0].figures)) == (None, 1)


def test_constants_flags_and_lone_rows_are_not_drawn(project):
    lone = '\n    suite.experiment(numbers, id="lone")(lambda data: {"accuracy": hits(0.5)})'
    report, page = bench(project, KERNELS + lone)
    assert [table.plotted for table in report.tables] == [["accuracy"], []]
    assert [len(table.figures) for table in report.tables] == [1, 0]
    assert "*features:* 64" in page


def test_a_chosen_plot_pairs_each_row_with_its_own_baseline(project):
    report, _ = bench(
        project,
        """
        @suite.experiment(numbers, grid={"C": ["low", "high"], "extra": [0, 0.1]}, seeds=2)
        def main(data, seed, C, extra):
            return {"accuracy": hits({"low": 0.5, "high": 0.7}[C] + extra, seed)}

        main.plot("accuracy", baseline={"extra": 0})
        """,
    )
    gains = [row.gains["accuracy"].mean for row in report.tables[0].rows if row.gains]
    assert gains == pytest.approx([0.1, 0.1])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ('main.plot("acuracy")', "no number called acuracy"),
        ('main.plot("accuracy", x="kernel")', "always a number"),
        ('main.plot("accuracy", baseline={"kernel": "poly"})', "matches 0 cells"),
        ('suite.experiment(role="main")', "role is one of"),
    ],
)
def test_a_mistake_in_a_tables_layout_is_named(project, mistake, message):
    project.suite(f"{KERNELS}    {mistake}")
    finished = project.run("bench", "coins.py")
    assert finished.status == 2
    assert message in finished.err


def test_the_arithmetic_is_folded_and_says_what_would_refute_a_claim(project):
    _, page = bench(project, KERNELS + GAIN)
    html = MarkdownIt("commonmark").render(page)
    visible = re.sub(r"(?s)<details>.*?</details>", "", html)
    assert "<strong>Supported</strong>: RBF adds 8 points." in visible
    for folded in ("claimed: 2 points to 14 points", "Would be refuted by a gain under 2 points."):
        assert (folded in html, folded in visible) == (True, False)


def test_lead_tables_open_the_page_and_the_index_and_background_comes_last(project):
    trivia = '\n    suite.experiment(id="trivia", role="background")(lambda: {"n": Exact(1)})'
    finding = '\n    suite.finding("It peaks at {top}.", when={}, under=sweep, top=best)'
    finding += finding.replace("under=sweep, ", "")
    best = '\n    best = sweep.at(k=1000)["accuracy"]'
    _, page = bench(project, trivia + KERNELS + SWEEP + best + finding)
    assert re.findall(r'<a id="(\w+)">', page) == ["sweep", "main", "trivia"]
    index = (OUT / "README.md").read_text(encoding="utf-8")
    order = ["(coins.md#sweep)", "It peaks at 75.0%.", "accuracy, paper", "coins/sweep.png"]
    assert sorted(order, key=index.index) == order
    assert "Kernels" not in index
    assert (page.count("It peaks"), index.count("It peaks")) == (1, 1)


def test_without_a_lead_table_the_index_lists_every_verdict(project):
    second = """
    side = suite.experiment(id="side", seeds=1)(lambda: {"n": Exact(1)})
    suite.claim("two", "There are two.", side["n"], exactly(2))
    """
    bench(project, KERNELS + GAIN + second)
    index = (OUT / "README.md").read_text(encoding="utf-8")
    assert "**Supported**: RBF adds 8 points." in index
    assert "**Refuted**: There are two." in index


def test_the_scoreboard_counts_partial_unobtainable_and_own_claims_apart(project):
    claims = """
    suite.claim("all", "A.", [linear, rbf], above(0.5), anywhere=True)
    suite.claim("some", "B.", [linear, rbf], above(0.85), anywhere=True)
    suite.claim("gpu", "C.", rbf, above(0.5), needs=[Need("GPU", "a GPU")])
    suite.claim("data", "D.", rbf, above(0.5), needs=[Need("data", "the data", obtainable=False)])
    suite.claim("ours", "E.", rbf, below(0.5), own=True)
    """
    _, page = bench(project, KERNELS + claims)
    head, _, theirs, ours = (
        [cell.strip() for cell in line.split("|")[2:-1]]
        for line in page[page.index("| Claims") :].splitlines()[:4]
    )
    assert head == ["Supported", "In part", "Refuted", "Not comparable", "Needs unpublished data"]
    assert (theirs, ours) == (list("11011"), list("00100"))


def test_a_diff_is_read_before_what_it_does(project):
    lesson = r"""
    main.listing("The change", "--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y")
    suite.finding("It gains {gain}.", when={}, under=main, gain=rbf - linear)
    """
    _, page = bench(project, KERNELS + lesson)
    assert page.index("```diff") < page.index("| kernel") < page.index("It gains 10.0 points.")


def test_titles_and_sentences_stay_text(project):
    markup = "<b>x</b> [a](b)"
    claims = f"""
    main.title = main.cites = "{markup}"
    main.cells[0].cite(accuracy=0.5, features=1)
    main.cells[1].cite(features=1)
    suite.claim("c", "C.", rbf - linear, above(0), refuted_by="{markup}")
    suite.finding("{markup}", when={{}}, under=main)
    """
    _, page = bench(project, KERNELS + claims)
    for text in (page, (OUT / "README.md").read_text(encoding="utf-8")):
        html = MarkdownIt("commonmark").enable("table").render(text)
        assert "&lt;b&gt;" in html
        assert not re.search('<b>|href="b"', html)
