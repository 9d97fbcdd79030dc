"""Tables and sentences are read as their readers see them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimbench import Suite, SuiteError
from claimbench.suite.writeup.figures import Numeral

ACCURACY = {"Accuracy": "accuracy"}


@pytest.fixture
def bind(tmp_path, monkeypatch):
    """Bind a table, and return each claim's parameters and the value that it prints."""
    monkeypatch.chdir(tmp_path)

    def run(text, grid=None, columns=ACCURACY, **options):
        suite, readme = Suite("s"), tmp_path / "README.md"
        readme.write_bytes(text if isinstance(text, bytes) else text.encode())
        main = suite.experiment(grid=grid or {"C": [0.1, 1]}, id="main")(lambda **params: {})
        suite.table(readme, main, columns=columns, **options)
        run.figures = [claim.printed for claim in suite.claims.values()]
        return [
            (*claim.cells()[0].params.values(), claim.printed.figure.numeral.value)
            for claim in suite.claims.values()
        ]

    return run


def table(*rows, header="C | Accuracy"):
    lines = [header, "|".join("-" * len(header.split("|"))), *rows]
    return "".join(f"| {line} |\n" for line in lines)


@pytest.mark.parametrize(
    ("cell", "value", "last_digit", "unit"),
    [
        ("0.950", 0.95, 0.001, ""),
        ("**95.2 %**", 95.2, 0.1, "%"),
        ("`.95`", 0.95, 0.01, ""),
        ("[0.95](runs/0.31)", 0.95, 0.01, ""),
        ("95.2 ± 0.3%", 95.2, 0.1, "%"),
        ("95.2 (+/-.3)", 95.2, 0.1, ""),
        ("95.2<sub>&plusmn;0.3</sub>", 95.2, 0.1, ""),
        (r"$\mathbf{95.2} \pm 0.3$", 95.2, 0.1, ""),
        ("95.2<sup>1</sup>", 95.2, 0.1, ""),
        ("95.2[^2] 🏆", 95.2, 0.1, ""),
        ("~~94.1~~ 95.2 (+1.1)", 95.2, 0.1, ""),
        ("F1: 95.2", 95.2, 0.1, ""),
        ("1,234,567", 1234567, 1, ""),
        ("1&thinsp;234.5", 1234.5, 0.1, ""),
        ("0,952", 0.952, 0.001, ""),
        ("\N{MINUS SIGN}1.20e-3", -0.0012, 1e-5, ""),
        ("25.6M", 25.6, 0.1, "M"),
    ],
)
def test_a_cell_is_read_as_people_write_it(bind, cell, value, last_digit, unit):
    assert bind(table(f"1 | {cell}")) == [(1, value)]
    (printed,) = bind.figures
    assert (printed.figure.numeral.last_digit, printed.unit) == (last_digit, unit)


@pytest.mark.parametrize(
    "cell", ["76.1 / 92.9", "<0.01", "0.91-0.95", "99+%", "OOM", "10<sup>3</sup>", "↓0.3", "1h 20m"]
)
def test_a_cell_that_is_not_one_number_is_refused_with_its_line(bind, cell):
    with pytest.raises(SuiteError, match=r"README\.md, line 4: .* is not one number"):
        bind(table("0.1 | 0.5", f"1 | {cell}"))


@pytest.mark.parametrize("blank", ["", "-", "—", "N/A", "OOM"])
def test_a_blank_cell_claims_nothing(bind, blank):
    assert bind(table(f"0.1 | {blank}", "1 | 0.9"), blanks=["OOM"]) == [(1, 0.9)]


def test_a_header_gives_its_unit_and_a_column_its_decimal_comma(bind):
    text = table("0.1 | 95,2", "1 | 95,125", header="C | **Accuracy** (%) ↑")
    assert bind(text) == [(0.1, 95.2), (1, 95.125)]
    assert {printed.unit for printed in bind.figures} == {"%"}


GRID = {"kernel": ["rbf", "poly_2"], "C": [0.1, 1000]}
PAIRS = table("RBF | 1e-1 | 1", " | 1k | 2", "Poly 2 | C=0.10 | 3", header="K | Cost | Accuracy")


@pytest.mark.parametrize("rows", [None, ["kernel", "C"], {"Cost": "C", "K": "kernel"}])
def test_several_columns_name_a_row(bind, rows):
    assert bind(PAIRS, GRID, rows=rows) == [("rbf", 0.1, 1), ("rbf", 1000, 2), ("poly_2", 0.1, 3)]


def test_an_empty_label_means_none_where_the_grid_has_it(bind):
    text = table("l2 | 1 | 1", " | 1 | 2", header="Penalty | C | Accuracy")
    assert bind(text, {"penalty": ["l2", None], "C": [1]}) == [("l2", 1, 1), (None, 1, 2)]


def test_labels_map_to_grid_values_or_leave_a_row_out(bind):
    text = table("Weak | 1", "*Strong* | 2", "Published | 3")
    rows = {"Weak": 0.1, "strong": {"C": 1}, "Published": None}
    assert bind(text, rows=rows) == [(0.1, 1), (1, 2)]


def test_columns_may_hold_grid_values_and_rows_metrics(bind):
    columns = {"Low": ("accuracy", {"C": 0.1}), "High": ("accuracy", {"C": 1000})}
    text = table("rbf | 1 | 2", header="Kernel | Low | High")
    assert bind(text, GRID, columns, rows="kernel") == [("rbf", 0.1, 1), ("rbf", 1000, 2)]
    text = table("Accuracy | 1 | 2", header="Metric | 0.1 | 1")
    assert bind(text, transpose=True) == [(0.1, 1), (1, 2)]


def test_an_html_table_may_span_cells_and_omit_end_tags(bind):
    text = """<h2>Results</h2>

<table>
<tr><th rowspan=2>Kernel<th rowspan=2>C<th colspan=2>Test</tr>
<tr><th>Loss<th>Accuracy</tr>
<tr><td colspan="4">Ours</td></tr>
<!-- <tr><td>rbf<td>0.1<td>9<td>9</tr> -->
<tr><td rowspan="2">rbf</td><td>0.1</td><td>7</td><td width="5"><b>1</b></td></tr>
<tr><td>1000</td><td>7</td><td>

**2**

</td></tr>
</table>"""
    found = bind(text, GRID, {"Test Accuracy": "accuracy"}, under="Results")
    assert found == [("rbf", 0.1, 1), ("rbf", 1000, 2)]


SECTIONS = f"""# Model
{table("1 | 1")}
## 2. 📊 Results
```
{table("1 | 2")}```
### Small
{table("1 | 3")}
{table("1 | 4")}
## Empty
## Log
```text
{table("1 | 5")}```
### Small
"""


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ({}, 1),
        ({"under": "Results"}, 3),
        ({"under": ["Results", "Small"], "nth": 2}, 4),
        ({"under": "Log"}, 5),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_table_under_a_heading_is_found(bind, options, value, newline):
    assert bind(SECTIONS.replace("\n", newline).encode("utf-8-sig"), **options) == [(1, value)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (table("1 | 1", "10 | 2"), {}, "line 4: the row '10' matches 0 values of C"),
        (table("a | 1", "b | 2"), {"rows": {"a": 1}}, "line 4: the row 'b' matches 0 labels"),
        (table("a | 1"), {"rows": {"a": 1, "b": 0.1}}, "line 1: the table has no row 'b'"),
        (table("1 | 1"), {"rows": "gamma"}, "line 1: rows= names 'gamma'"),
        (table("1 | 1", header="C | F1"), {}, "line 1: 'Accuracy' matches 0 columns"),
        (table("1|1|2", header="C|Accuracy|Accuracy"), {}, "'Accuracy' matches 2 columns"),
        (table("rbf | 1"), {"grid": GRID, "rows": "kernel"}, "line 3: .* matches 2 cells"),
        (table("1 | -"), {}, "line 1: the table has no figures"),
        (table("1 | 1"), {"expect": {("2", "Accuracy"): "refuted"}}, "which is no figure"),
        (SECTIONS, {"under": "Empty"}, "line 21 has no table"),
        (SECTIONS, {"under": "Scores"}, "no heading 'Scores'"),
    ],
    ids=range(11),
)
def test_what_matches_nothing_is_an_error(bind, text, options, message):
    with pytest.raises(SuiteError, match=message):
        bind(text, **options)


@given(
    st.sampled_from(["0.950", ".95", "1,234.5", "12", "+0.30", "0,95", "1.20e-03", "-7.5", "3E5"]),
    st.floats(-1e7, 1e7).filter(lambda value: abs(value) > 1e-30),
)
def test_a_restyled_number_reads_back_as_its_value(style, value):
    old = Numeral.at(style, 0)
    new = Numeral.at(old.restyle(value), 0, old.has_decimal_comma)
    assert new.text == old.restyle(value)
    assert abs(new.value - value) <= new.last_digit * 0.5001
    assert "e" in style.lower() or new.last_digit == old.last_digit
