"""The `leakage` lesson: its suite, with two tables for each of six leaks."""

from claimbench import DataSource, Split, Suite
from claimbench_studies.data.scenes import load_scenes
from claimbench_studies.leakage import lessons
from claimbench_studies.leakage.scripts import PAIRS

suite = Suite(
    "leakage",
    title="Data leakage: is it there, and did it raise the score?",
    notes=[
        "Each script runs as shown, with its seed as its one argument. The detector sees seed 0.",
        "Inflation is the leaky script's score minus its twin's, on the same seeds. It holds for "
        "this data and this model: a leak that gains nothing here may gain a lot elsewhere.",
    ],
    inputs=[PAIRS],
)


@suite.dataset
def scenes(seed: int, profile: str, source: DataSource) -> Split:
    return load_scenes(seed, profile, source)


for lesson in lessons.LESSONS:
    lessons.add_to(suite, scenes, lesson)
