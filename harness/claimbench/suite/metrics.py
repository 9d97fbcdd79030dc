"""What an experiment may return, and the form it is stored in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from claimbench.errors import SuiteError
from claimbench.stats.scores import METRICS
from claimbench.stats.series import MetricKind
from claimbench.suite.predictions import Predictions, StoredPredictions, score_predictions
from claimbench.suite.split import Split, length
from claimbench.support.arrays import as_array
from claimbench.support.fingerprint import row_hashes
from claimbench.support.packing import pack_hits, unpack_hits


class Exact(float):
    """A number free of noise, such as a parameter count. One seed is enough.

    Examples
    --------
    >>> metrics = {"parameters": Exact(86_000_000)}
    """


class Measured(float):
    """A number that varies between runs but not with the test examples, such as a time.

    Examples
    --------
    >>> metrics = {"seconds": Measured(1.7)}
    """


class Duration(Measured):
    """The seconds that `timed` gives, which are known to be positive whatever they are called."""


@dataclass(frozen=True)
class PerExample:
    """A metric's values on part of the test set, or on other examples.

    Parameters
    ----------
    values : array-like
        One number or boolean for each example. The metric is their mean.
    of : array-like
        The examples, such as ``data.x_test[senior]``. They are told apart by their content.

    Examples
    --------
    >>> x_test, right = np.array([31, 70, 82]), np.array([True, True, False])
    >>> metrics = {"senior-accuracy": PerExample(right[x_test > 65], of=x_test[x_test > 65])}
    """

    values: ArrayLike
    of: Any


@dataclass(frozen=True)
class Detail:
    """A result that is stored for figures, and given no interval.

    Parameters
    ----------
    value : object
        An array, or anything that JSON can hold.
    """

    value: Any


class Metric(msgspec.Struct, frozen=True, omit_defaults=True):
    """One metric of one run."""

    kind: MetricKind
    value: float
    count: int = 0
    """The number of examples, if it has a value for each."""
    packed: bytes = b""
    """Those values. Empty if they are computed from the run's predictions."""
    units: bytes = b""
    """The hashes of a `PerExample`'s examples."""
    step: float = 0.0
    """How far one example can move a metric that is computed from predictions."""
    is_duration: bool = False

    def examples(self) -> NDArray[np.float64]:
        """The stored value of each example. `Outputs.examples` serves computed metrics too."""
        if self.kind == "hits":
            return unpack_hits(self.packed, self.count).astype(np.float64)
        return np.frombuffer(self.packed, "<f8")


class Outputs(msgspec.Struct, omit_defaults=True):
    """Everything that one run returned."""

    metrics: dict[str, Metric]
    remarks: dict[str, str]
    details: dict[str, Any]
    predictions: StoredPredictions | None = None

    def examples(self, name: str) -> NDArray[np.float64]:
        """A value for each example, whose mean is the metric.

        For a metric that is no mean, such as AUC, these are its jackknife pseudo-values: their
        mean has the metric's error.
        """
        metric = self.metrics[name]
        if metric.packed or self.predictions is None:
            return metric.examples()
        score = METRICS[name](self.predictions.answers())
        return score.value + metric.count * score.influence


def read_outputs(returned: object, split: Split | None) -> Outputs:
    """Sort an experiment's return value into metrics, remarks, details and predictions."""
    if isinstance(returned, Predictions):
        returned = {"predictions": returned}
    if not isinstance(returned, Mapping) or not returned:
        raise SuiteError(
            'An experiment returns a dict such as {"accuracy": 0.9}, or Predictions(...), '
            f"not {returned!r:.60}."
        )
    outputs = Outputs({}, {}, {})
    test_size = length(split.x_test) if split else None
    for name, value in returned.items():
        if isinstance(value, str):
            outputs.remarks[str(name)] = value
        elif isinstance(value, Detail):
            text = msgspec.json.encode(value.value, enc_hook=lambda array: array.tolist())
            outputs.details[str(name)] = msgspec.json.decode(text)
        elif isinstance(value, Predictions):
            if outputs.predictions:
                raise SuiteError("A run returns one Predictions. Put several models in a grid.")
            outputs.predictions, computed = _computed_metrics(value, split)
            if clash := computed.keys() & (returned.keys() - {name}):
                raise SuiteError(f"Predictions already gives {min(clash)!r}. Rename yours.")
            outputs.metrics |= computed
        else:
            outputs.metrics[str(name)] = _metric(name, value, test_size)
    return outputs


def _computed_metrics(
    predictions: Predictions, split: Split | None
) -> tuple[StoredPredictions, dict[str, Metric]]:
    stored, scores = score_predictions(predictions, split)
    metrics = {
        name: Metric("examples", score.value, len(score.influence), step=score.step)
        for name, score in scores.items()
    }
    if "accuracy" in metrics:
        answers = stored.answers()
        metrics["accuracy"] = _metric("accuracy", answers.truth == answers.predicted, len(answers))
    return stored, metrics


def _metric(name: str, value: Any, expected: int | None) -> Metric:
    units = b""
    if isinstance(value, PerExample):
        hashes = row_hashes(value.of)
        value, units, expected = value.values, hashes.astype("<u8").tobytes(), len(hashes)
    array = as_array(value)
    if array.dtype.kind not in "biuf":
        raise SuiteError(f"Metric {name!r} is not numeric. Wrap other results in Detail(...).")
    if not np.isfinite(array).all():
        raise SuiteError(f"Metric {name!r} is NaN or infinite.")

    if array.ndim == 0:
        if isinstance(value, Exact):
            return Metric("exact", float(value))
        if array.dtype.kind == "b":
            return Metric("flag", float(array))
        if isinstance(value, Duration):
            return Metric("measured", float(value), is_duration=True)
        counted = isinstance(value, Measured) or array.dtype.kind != "f"
        return Metric("measured" if counted else "score", float(array))
    if array.shape != (expected,):
        raise SuiteError(
            f"Metric {name!r} has shape {array.shape}. Return a number, or one value for each of "
            f"the {expected or 0} test examples. For only some of them, return "
            "PerExample(values, of=data.x_test[rows]); wrap anything else in Detail(...)."
        )
    mean = float(array.mean(dtype=np.float64))
    if array.dtype.kind == "b":
        return Metric("hits", mean, len(array), pack_hits(array), units)
    return Metric("examples", mean, len(array), array.astype("<f8").tobytes(), units)
