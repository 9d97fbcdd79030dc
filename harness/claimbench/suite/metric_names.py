"""What a metric's name says about it: which way it improves, and its range."""

import math
import re
from dataclasses import dataclass

HIGHER_SHARES = """
    acc acc-norm accuracy ap auc auc-pr auc-roc auprc auroc average-precision balanced-accuracy
    correct dice em exact-match f1 iou is-correct jaccard map math-verify miou mrr ndcg pass pr-auc
    precision prompt-level-loose-acc prompt-level-strict-acc recall roc-auc rouge rougel sensitivity
    specificity tnr top tpr
"""
LOWER_SHARES = "brier cer ece eer error-rate fdr fnr fpr wer"
HIGHER_UP_TO_ONE = "kappa mcc pearson r2 spearman"
HIGHER_UNBOUNDED = "bleu chrf likelihood log-likelihood psnr reward score ssim throughput"
LOWER_FROM_ZERO = """
    cross-entropy err error fid latency log-loss logloss mae mape memory mse msle perplexity ppl
    rmse rmsle seconds smape time
"""
LOWER_UNBOUNDED = "loss neg-log-likelihood negative-log-likelihood nll"

# Words that say where or how a metric was taken, as in val_macro_f1_score or recall@10.
PREFIXES = r"(?:(?:train|val|valid|validation|dev|test|eval|mean|macro|micro|weighted|top-?\d+)-)*"
SUFFIXES = r"(?:-(?:score|rate|train|val|test|macro|micro|weighted))*(?:-?(?:at-)?\d+)?"


@dataclass(frozen=True)
class Convention:
    """A metric's direction, or None if it is not known, and the values that it can take."""

    lower_is_better: bool | None = None
    low: float = -math.inf
    high: float = math.inf

    @property
    def is_share(self) -> bool:
        return (self.low, self.high) == (0, 1)


CONVENTIONS = {
    name: known
    for names, known in [
        (HIGHER_SHARES, Convention(False, 0, 1)),
        (LOWER_SHARES, Convention(True, 0, 1)),
        (HIGHER_UP_TO_ONE, Convention(False, high=1)),
        (HIGHER_UNBOUNDED, Convention(False)),
        (LOWER_FROM_ZERO, Convention(True, low=0)),
        (LOWER_UNBOUNDED, Convention(True)),
    ]
    for name in names.split()
}
KNOWN_NAME = re.compile(f"{PREFIXES}({'|'.join(CONVENTIONS)}){SUFFIXES}")


def convention(name: str) -> Convention:
    """Look a metric up. Only the whole name counts, since ``accuracy_drop`` is no accuracy.

    >>> convention("val_macro_F1").lower_is_better, convention("WER").lower_is_better
    (False, True)
    >>> print(convention("accuracy_drop").lower_is_better)
    None
    """
    metric, _, _filter = name.partition(",")  # lm-evaluation-harness writes metric,filter
    match = KNOWN_NAME.fullmatch(re.sub(r"[\W_]+", "-", metric.lower()))
    return CONVENTIONS[match[1]] if match else Convention()


def metric_range(name: str) -> tuple[float, float] | None:
    """The least and the greatest value of a known metric, or None if neither is known."""
    known = convention(name)
    return None if math.isinf(known.low) and math.isinf(known.high) else (known.low, known.high)
