"""The `leakage` lesson: its suite, with a table for each of six leaks."""

from claimbench import DataSource, Split, Suite
from claimbench_studies.data.scenes import load_scenes
from claimbench_studies.leakage import lessons
from claimbench_studies.leakage.scripts import PAIRS

INTRODUCTION = [
    "A leak is any way in which the test set shapes the model that it then scores. Each of the six "
    "here is a short script with a clean twin, shown as the diff that fixes it.",
    "Each raises two questions. Is there a leak? The detector, claimbench leaks, runs both twins "
    "and names the line. And what did it cost? Both twins are scored on the same seeds.",
]
NOTES = [
    "The whole scripts are in claimbench_studies/leakage/pairs. Each takes its seed as its one "
    "argument, and the detector sees seed 0.",
    "A leak's cost is the leaky script's score less its twin's. It holds for this data and this "
    "model: a leak that gains nothing here may gain a lot elsewhere.",
]

suite = Suite("leakage", title="A lesson in data leakage", notes=NOTES, inputs=[PAIRS])


@suite.dataset
def scenes(seed: int, profile: str, source: DataSource) -> Split:
    """The images of the lesson on codebooks."""
    return load_scenes(seed, profile, source)


for sentence in INTRODUCTION:
    suite.finding(sentence, when={})
for lesson in lessons.LESSONS:
    lessons.add_to(suite, scenes, lesson)
