"""What a table's plot should show, where its author has not said."""

from collections.abc import Sequence
from dataclasses import replace

from claimbench.running.results import Results
from claimbench.suite.claims import Claim
from claimbench.suite.experiment import Cell, Experiment, Plot, Reading, is_numeric, params_key
from claimbench.suite.quantity import Formula
from claimbench.suite.rules import Rule

MOST_PANELS = 3
MOST_CURVES = 8
FEWEST_POINTS = 3


def choose_plot(experiment: Experiment, claims: Sequence[Claim], results: Results) -> Plot:
    """A sweep is a curve. Otherwise, the differences that are claimed say more than the rows."""
    if plot := experiment.chosen_plot:
        return replace(plot, x=plot.x or _swept_parameter(experiment.cells))
    cells = [cell for cell in experiment.cells if cell in results.runs]
    varying = _varying_metrics(cells, results)
    claimed = {reading.metric for claim in claims for reading in claim.readings()}
    metrics = ([name for name in varying if name in claimed] or varying)[:MOST_PANELS]
    if x := _swept_parameter(experiment.cells):
        return Plot(metrics, x)
    differences = [
        (left, right)
        for left, right in claimed_differences(claims)
        if left.cell.experiment is experiment
    ]
    baselines = {left.cell: right.cell for left, right in reversed(differences)}
    if {*baselines, *baselines.values()} != set(cells):  # some rows would be left out
        return Plot(metrics)
    compared = list(dict.fromkeys(left.metric for left, _ in differences))
    return Plot([name for name in compared if name in varying][:MOST_PANELS], None, baselines)


def _varying_metrics(cells: Sequence[Cell], results: Results) -> list[str]:
    """The numbers that differ between rows. A flag is no number."""
    outcomes: dict[str, set[tuple[float, ...]]] = {}
    for cell in cells:
        outputs = [run.outputs.metrics for run in results.runs[cell]]
        for name, metric in outputs[0].items():
            if metric.kind != "flag":
                outcomes.setdefault(name, set()).add(tuple(each[name].value for each in outputs))
    return [name for name, distinct in outcomes.items() if len(distinct) > 1]


def _swept_parameter(cells: Sequence[Cell]) -> str | None:
    """The numeric parameter with the most values, if it makes a few curves of several points."""
    counts = {
        name: len({cell.params[name] for cell in cells})
        for name in cells[0].params
        if is_numeric(name, cells)
    }
    if not counts:
        return None
    x = max(counts, key=counts.__getitem__)
    curves = len({params_key({**cell.params, x: None}) for cell in cells})
    return x if curves <= MOST_CURVES and len(cells) >= FEWEST_POINTS * curves else None


def claimed_differences(claims: Sequence[Claim]) -> dict[tuple[Reading, Reading], Rule]:
    """The claimed differences of one metric between two rows of one table.

    Where several claims are about one difference, the rule is the first that gives a figure.
    """
    rules: dict[tuple[Reading, Reading], Rule] = {}
    for quantity, rule in (condition for claim in claims for condition in claim.conditions):
        match quantity:
            case Formula(Reading() as left, "-", Reading() as right) if (
                left.metric == right.metric and left.cell.experiment is right.cell.experiment
            ):
                if (left, right) not in rules or rules[left, right].figure is None:
                    rules[left, right] = rule
    return rules
