import dataclasses
import hashlib

import pytest

from claimbench import Unavailable
from claimbench_studies.bovw import weights


def test_a_checkpoint_with_other_content_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMBENCH_CACHE", str(tmp_path))
    path = tmp_path / weights.RESNET18.filename
    path.write_bytes(b"other weights")
    with pytest.raises(Unavailable, match="data fetch resnet18"):
        weights.resnet18_weights()

    checksum = hashlib.sha256(b"other weights").hexdigest()
    monkeypatch.setattr(
        weights, "RESNET18", dataclasses.replace(weights.RESNET18, checksum=checksum)
    )
    assert weights.resnet18_weights() == path
