import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from claimbench import DataError, DataSource, digest
from claimbench_studies.data.cifar import BATCHES, load_cifar


def write_cifar(root):
    binary, pickled = root / "a/cifar-10-batches-bin", root / "b/cifar-10-batches-py"
    for folder in (binary, pickled):
        folder.mkdir(parents=True)
    for name in BATCHES:
        labels, pixels = np.arange(10, dtype=np.uint8), np.zeros((10, 3072), np.uint8)
        pixels[:, 1024 + 32 * 2 + 5] = labels + 1  # green, row 2, column 5
        (binary / f"{name}.bin").write_bytes(np.column_stack([labels, pixels]).tobytes())
        (pickled / name).write_bytes(pickle.dumps({b"data": pixels, b"labels": labels.tolist()}, 3))
    return binary, pickled


def test_every_official_form_of_cifar_reads_alike(tmp_path):
    binary, pickled = write_cifar(tmp_path)
    packed = shutil.make_archive(tmp_path / "c/cifar-10-binary", "gztar", binary.parent)
    splits = [
        load_cifar(0, "quick", DataSource(path)) for path in (binary, pickled.parent, Path(packed))
    ]
    assert len(set(map(digest, splits))) == 1
    assert splits[0].origin.name == "cifar10"
    assert splits[0].x_test[splits[0].y_test == "cat"][0, 1, 2, 5] == 4


def test_a_tampered_or_cut_batch_is_refused(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    binary, pickled = write_cifar(tmp_path)
    (pickled / "test_batch").write_bytes(pickle.dumps(Payload()))
    (binary / "test_batch.bin").write_bytes(b"cut")
    for path in (binary, pickled):
        with pytest.raises(DataError, match="is not a CIFAR-10 batch"):
            load_cifar(0, "quick", DataSource(path))
    assert not (tmp_path / "ran").exists()
