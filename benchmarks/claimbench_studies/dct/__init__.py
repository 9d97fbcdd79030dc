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
    fix_parts,
    fonts,
    generation,
    lengths,
    objective,
    other_spectra,
    parameters,
    patches,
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
    versions,
    vocabulary,
    word_order,
)

suite = Suite(
    "dct",
    title="DCT spectra of formula images, and a bag-of-words fault",
    departures=[
        "The article's data is unpublished. The standard profile uses 3,000 training, 500 "
        "validation and 10,000 test formulas for 10 epochs; the quick one 1,000, 100 and 500 for "
        "5.",
        "Changes to the spectrum or its encoder are tested without the bag, which would hide them, "
        "and for 20 or 30 epochs, since the spectrum alone has not converged after 10.",
        "Text is DejaVu Sans Mono at 12 pixels, light on black. The article names no font or "
        "background; the claims on what the mask keeps are tried in 18 fonts and sizes.",
        "The article never says how its two inputs are joined. Unless a table says otherwise, the "
        "class token is concatenated with a linear map of the bag.",
        "It also omits these, chosen here: pre-norm blocks, feed-forward width 256, no dropout, "
        "AdamW at a peak rate of 0.003 with weight decay 0.05, and batches of 64.",
        "The working bag uses the mixed tokeniser of §3.3 and the minimum count of 3 of §6.4. The "
        "broken bag and its printed fix use one-character tokens, since on these formulas the "
        "faulty code gives all zeros only with those.",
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
    inputs=[versions.RECORD],
)

formulas = suite.dataset(data.formulas, fresh=True)
fewer_formulas = suite.dataset(data.fewer_formulas, fresh=True)
uneven_formulas = suite.dataset(data.uneven_formulas, fresh=True)
chemistry = suite.dataset(data.chemistry, fresh=True)

cause.add_to(suite, formulas)
fix_parts.add_to(suite, formulas)
versions.add_to(suite)
symptom.add_to(suite, formulas)
ten_samples.add_to(suite, formulas)
controls.add_to(suite, formulas)
fonts.add_to(suite)
energy.add_to(suite, formulas)
dct_or_fft.add_to(suite, formulas)
rendering.add_to(suite, formulas)
preparation.add_to(suite, formulas)
lengths.add_to(suite, uneven_formulas)
positions.add_to(suite, formulas)
vocabulary.add_to(suite, formulas)
word_order.add_to(suite, formulas)
bags.add_to(suite, formulas)
smoothing.add_to(suite, formulas)
steadiness.add_to(suite, formulas)
capacity.add_to(suite, formulas)
patches_table = patches.add_to(suite, formulas)
step_time.add_to(suite, formulas, patches_table)
regression.add_to(suite, formulas)
objective.add_to(suite, formulas)
retrieval.add_to(suite, fewer_formulas)
other_spectra.add_to(suite, formulas)
chemicals.add_to(suite, chemistry)
generation.add_to(suite, fewer_formulas)
anomalies.add_to(suite, fewer_formulas)
parameters.add_to(suite)
transform.add_to(suite)
encoding.add_to(suite)

goldens.add_to(suite)
