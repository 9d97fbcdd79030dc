"""The `dct` study: its suite, and its tables in the order of the report."""

from claimbench import Suite
from claimbench_studies.dct import data, goldens
from claimbench_studies.dct.tables import (
    anomalies,
    bags,
    capacity,
    cause,
    chemicals,
    controls,
    dct_or_fft,
    encoding,
    energy,
    generation,
    objective,
    other_spectra,
    parameters,
    positions,
    preparation,
    regression,
    rendering,
    retrieval,
    smoothing,
    steadiness,
    step_time,
    symptom,
    ten_samples,
    transform,
)

suite = Suite(
    "dct",
    title="DCT spectra of formula images, and a bag-of-words fault",
    departures=[
        "The article's data is unpublished. The standard profile uses 3,000 training, 500 "
        "validation and 1,000 test formulas for 10 epochs; the quick one 1,000, 100 and 500 for 5.",
        "Text is DejaVu Sans Mono at 12 pixels, light on black. The article names no font or "
        "background; where the background decides a claim, both are tried.",
        "The article never says how its two inputs are joined. Unless a table says otherwise, the "
        "class token is concatenated with a linear map of the bag.",
        "It also omits these, chosen here: pre-norm blocks, feed-forward width 256, no dropout, "
        "AdamW at a peak rate of 0.003 with weight decay 0.05, and batches of 64.",
        "The bag uses the mixed tokeniser of §3.3 and the minimum count of 3 of §6.4.",
        "Tables compare their rows on the test set, as the article does. No setting was selected "
        "with it.",
    ],
    notes=[
        "The article sees non-zero bags in §4.2, but only zeros in §4.4.",
        "The generated formulas were shaped to give about 2,000 tokens, or 200 at a minimum count "
        "of 3, so those counts confirm nothing.",
        "Three pairs of templates share a bag, which caps words alone near 70%.",
        "A model counts as converged when the last 30% of its epochs moved the loss by under 5% of "
        "its whole fall.",
    ],
    inputs=[],
)

formulas = suite.dataset(data.formulas, fresh=True)
chemistry = suite.dataset(data.chemistry, fresh=True)

symptom.add_to(suite, formulas)
ten_samples.add_to(suite, formulas)
cause.add_to(suite, formulas)
controls_table = controls.add_to(suite, formulas)
preparation.add_to(suite, formulas)
positions.add_to(suite, formulas)
bags.add_to(suite, formulas)
smoothing.add_to(suite, formulas)
capacity_table = capacity.add_to(suite, formulas)
step_time.add_to(suite, formulas, capacity_table)
parameters.add_to(suite)
steadiness.add_to(suite, formulas)
energy.add_to(suite, formulas, controls_table)
dct_or_fft.add_to(suite, formulas)
rendering.add_to(suite, formulas)
transform.add_to(suite)
encoding.add_to(suite)
other_spectra.add_to(suite, formulas)
chemicals.add_to(suite, chemistry)
retrieval.add_to(suite, formulas)
generation.add_to(suite, formulas)
anomalies.add_to(suite, formulas)
regression.add_to(suite, formulas)
objective.add_to(suite, formulas)

goldens.add_to(suite)
