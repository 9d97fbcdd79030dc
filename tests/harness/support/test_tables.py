import pytest

from claimbench import DataError
from claimbench.support.tables import read_table


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    return read_table(tmp_path / name, ["id"])


def test_long_ids_survive_a_blank_line(tmp_path):
    table = read(tmp_path, "a.csv", "id,score\n9007199254740993,1\n\n9007199254740995,2\n")
    assert table.column("id").tolist() == [9007199254740993, 9007199254740995]
    assert table.place(1).endswith("line 4")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id;score\n1;1,250\n2;3,500\n", "line 2: .* decimals or thousands"),
        ("a.csv", "id,score\n" + "1,2\n" * 99 + "1,2,5\n", "line 101: too many columns"),
        ("a.csv", 'id,score\n1,"2\n', "quote may be left open"),
        ("a.csv", "name,score\n1,2\n", "no header row"),
        ("a.jsonl", '{"id": 1, "score": 2}\n\n{"id": 2, "score": NaN}\n', "line 3: .* NaN"),
        ("a.jsonl", '{"id": 1, "score": 2}\n{"id": 2, "sc', "line 2: not JSON"),
        ("a.parquet", "id,score\n", "not a Parquet file"),
    ],
)
def test_a_faulty_table_names_its_cause(tmp_path, name, text, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, name, text).numbers("score")
