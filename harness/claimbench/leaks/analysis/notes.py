"""Signs of leaks that lie in what the data means. Only the script's author can settle them."""

from collections.abc import Iterator

from claimbench.leaks.analysis.evidence import Remark
from claimbench.leaks.analysis.held_out import HeldOut
from claimbench.leaks.tracking.trace import Trace

SHUFFLED_SHARE = 0.1


def find_notes(trace: Trace, part: HeldOut) -> Iterator[Remark]:
    """Ids in both parts, a shuffled split of dated rows, and a column that gives the label away."""
    splits = (split.site for split in trace.divisions if part.rows <= split.held_out)
    site, unseen = next(splits, part.last.site), part.rows - part.seen
    for name, ids in trace.identifiers.items():
        tested, trained = ids[ids.index.isin(unseen)], ids[ids.index.isin(part.trained)]
        if count := int(tested.isin(trained).sum()):
            message = (
                f"{count:,} of the {len(tested):,} test rows have a {name} that training rows have "
                f"too. If the model is meant for new ones, split by {name}."
            )
            yield Remark("shared-id", site, message)
    for name, dates in trace.dates.items():
        tested, trained = dates[dates.index.isin(unseen)], dates[dates.index.isin(part.trained)]
        if len(tested) and (trained > tested.median()).mean() > SHUFFLED_SHARE:
            count = int((tested < trained.max()).sum())
            message = (
                f"By {name}, {count:,} of the {len(tested):,} test rows come before a training "
                "row. If the model is meant to forecast, test on the latest dates."
            )
            yield Remark("shuffled-dates", site, message)
    for training in dict.fromkeys(evaluation.training for evaluation in part.evaluations):
        if training.giveaway is not None:
            message = (
                f"Column {training.giveaway} alone gives the label away. Make sure that it would "
                "be known at the time of prediction."
            )
            yield Remark("giveaway-column", training.site, message)
            return
