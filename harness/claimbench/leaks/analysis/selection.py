"""Choices that were made by scores on the test rows. The first run is enough to show these."""

from claimbench.leaks.analysis.evidence import Evidence
from claimbench.leaks.analysis.held_out import HeldOut, are_examples
from claimbench.leaks.tracking.trace import Decision, Trace


def decisions_on(trace: Trace, part: HeldOut) -> list[Decision]:
    """The first choice at each site that these rows' scores made, before they gave the result."""
    found: dict[int, Decision] = {}
    for decision in trace.decisions:
        if decision.site in found or 2 * len(part.rows & decision.rows) < len(part.rows):
            continue
        if decision.is_search and part.last.training.is_search and not part.seen:
            is_chosen_by = _is_searchs_own_score(trace, part, decision)
        else:
            is_candidate = not decision.among.isdisjoint(part.evaluations)
            is_chosen_by = is_candidate or decision.time <= part.last.origin.time
        if is_chosen_by:
            found[decision.site] = decision
    return list(found.values())


def selection_evidence(part: HeldOut, decision: Decision) -> Evidence:
    shared, total = len(part.rows & decision.rows), len(part.rows)
    rows = f"{shared:,} of the {total:,}" if shared < total else f"the {total:,}"
    message = f"This chooses a model or setting by scores on {rows} test rows."
    if decision.is_search and part.last.site == decision.site:
        message = "The best score of this search is reported, and nothing tests the winner."
    return Evidence("selection", decision.site, message)


def _is_searchs_own_score(trace: Trace, part: HeldOut, search: Decision) -> bool:
    """Whether a search's best score is the result, and no rows were kept back to test it."""
    if not (trace.reads_best_score and part.last in trace.validations):
        return False
    is_split = any(division.held_out.isdisjoint(search.rows) for division in trace.divisions)
    predicted = [prediction.rows - search.rows for prediction in trace.predictions]
    return not is_split and not any(are_examples(trace, rows, search.rows) for rows in predicted)
