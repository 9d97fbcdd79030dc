import pytest

from claimbench import DataError, DataSource, digest
from claimbench_studies.data.texts import load_texts, read_csv

CSV = "text,label\n" + "".join(
    f"{n:03} {sign} é,{label}\n" for n in range(20) for sign, label in [("+", "NA"), ("<", "less")]
)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        "My formulas\n\n" + CSV.replace("text,label", "Text, Label ").replace("\n", ",\n") + ",,\n",
        CSV + "000 + é,NA\n",
        CSV.replace("é", "e\u0301"),
    ],
    ids=["windows", "semicolons", "tabs", "title and padding", "repeated row", "accents apart"],
)
def test_a_csv_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "clean.csv").write_bytes(CSV.encode())
    (tmp_path / "saved.csv").write_bytes(saved.encode())
    texts, labels = read_csv(tmp_path / "saved.csv")
    assert (texts[:2], labels[:2].tolist()) == (["000 + é", "000 < é"], [0, 1])
    assert digest(texts, labels) == digest(*read_csv(tmp_path / "clean.csv"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV.encode("cp1252"), "not UTF-8"),
        (CSV.replace("text", "formula").encode(), "no header row"),
        ((CSV + "x" * 30 + ",less\n").encode(), "line 42: .* canvas"),
        ((CSV + "f(x,y),less\n").encode(), "line 42: too many columns"),
        ((CSV + "x,\n").encode(), "line 42: The label is empty"),
        ((CSV + "000 + é,less\n").encode(), "labelled both"),
        ((CSV + "x,Less\n").encode(), "line 42: label 'Less' has 1 texts"),
        (CSV.replace("text,label", "text,label,Label").encode(), "two columns"),
    ],
)
def test_a_faulty_csv_names_its_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(DataError, match=message):
        read_csv(tmp_path / "a.csv")


def test_a_small_file_is_mostly_for_training(tmp_path):
    (tmp_path / "a.csv").write_bytes(CSV.encode())
    split = load_texts(0, "standard", DataSource(tmp_path / "a.csv"))
    assert (len(split.x_train), len(split.x_val), len(split.x_test)) == (27, 5, 8)


def test_no_text_is_in_two_parts_of_a_split(tmp_path):
    (tmp_path / "a.csv").write_bytes(CSV.encode())
    for source in (DataSource(), DataSource(tmp_path / "a.csv")):
        split = load_texts(0, "standard", source)
        texts = split.x_train + split.x_val + split.x_test
        assert len(set(texts)) == len(texts) == (40 if source.path else 13_500)
        assert set(split.y_train) == set(split.y_test)
