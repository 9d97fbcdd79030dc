"""Altering a data file changes the chosen rows, and leaves it as readable as it was."""

import numpy as np
import pandas as pd
import pytest

from claimbench.leaks.adapters.files import read_tables
from claimbench.leaks.replay.alter import alter_rows
from claimbench.leaks.replay.plan import Alteration, ColumnUses


@pytest.mark.parametrize(
    "options",
    [{}, {"sep": ";", "encoding": "latin-1"}, {"sep": "\t", "encoding": "utf-8-sig"}],
    ids=["plain", "latin-1", "tabs and a byte order mark"],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_the_chosen_rows_of_a_text_file_change(tmp_path, options, ending):
    rng, path = np.random.default_rng(0), tmp_path / "data.csv"
    pd.DataFrame(
        {
            "size": rng.normal(size=60).round(3),
            "count": rng.integers(1000, size=60),
            "town": rng.choice(["Málaga", "Köln", "Oslo"], 60),
            "zone": rng.choice(["007", "010"], 60),
            "review": [f'good, "very" good\nvoilà {n}' for n in range(60)],
        }
    ).to_csv(path, index=False, lineterminator=ending, **options)
    before, old_bytes = pd.read_csv(path, dtype={"zone": str}, **options), path.read_bytes()

    (stored,), rows = read_tables(path), np.arange(40, 60)
    stored.save(alter_rows(stored.table, rows, Alteration(), ColumnUses()), rows)

    after = pd.read_csv(path, dtype={"zone": str}, **options)
    assert path.read_bytes().startswith(old_bytes[: len(old_bytes) // 2])
    pd.testing.assert_frame_equal(after[:40], before[:40])
    assert (after["count"][40:] != before["count"][40:]).all()
    assert after["review"][59].startswith(before["review"][59] + " ")
    for name in ("town", "zone"):
        assert list(after[name].unique()) == list(before[name].unique())
        assert not after[name].equals(before[name])


def test_prose_is_no_table(tmp_path):
    (tmp_path / "notes.txt").write_text("a few plain words\n" * 30)
    assert read_tables(tmp_path / "notes.txt") == []
