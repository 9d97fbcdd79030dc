"""Six leaks, each with two questions: is it there, and did it raise the score?"""

from dataclasses import dataclass

from claimbench import Dataset, Need, Split, Suite, above, exactly
from claimbench_studies.leakage.scripts import IMAGES_TO_CHECK, diagnose, lesson_pair, score
from claimbench_studies.needs import CLEAR_GAP

TWINS = {"script": ["leaky", "clean"]}
DECIDED = Need("decided", "a verdict from the detector")


@dataclass(frozen=True)
class Lesson:
    pair: str
    mistake: str
    data: str
    metric: str = "accuracy"
    on_scenes: bool = False


DIABETES = "scikit-learn's 442 diabetes patients"
LESSONS = [
    Lesson("scaling", "Scaling before the split", "scikit-learn's 569 breast tumours"),
    Lesson("codebook", "Clustering the test images too", "the scenes", on_scenes=True),
    Lesson("feature_selection", "Selecting features on all rows", "labels drawn at random"),
    Lesson("target_encoding", "Target encoding on all rows", DIABETES),
    Lesson("oversampling", "Oversampling before the split", DIABETES, metric="recall"),
    Lesson("model_selection", "Choosing a model by its test score", DIABETES),
]


def add_to(suite: Suite, scenes: Dataset, lesson: Lesson) -> None:
    """Add a lesson's two tables, its two claims and its opening sentence."""
    id, pair = lesson.pair.replace("_", "-"), lesson_pair(lesson.pair)
    dataset = scenes if lesson.on_scenes else None
    leaky_code, clean_code = pair.script(leaky=True), pair.script(leaky=False)
    metric = lesson.metric

    def check(data: Split | None = None, *, script: str) -> dict[str, object]:
        return diagnose(leaky_code if script == "leaky" else clean_code, data)

    def measure(data: Split | None = None, *, seed: int, script: str) -> dict[str, object]:
        return {metric: score(leaky_code if script == "leaky" else clean_code, seed, data)}

    check.__doc__ = f"{lesson.mistake}: is there a leak? {pair.summary}"
    if lesson.on_scenes:
        check.__doc__ += f" The detector gets {IMAGES_TO_CHECK} images of each class in each part."
    measure.__doc__ = f"{lesson.mistake}: did it raise the {metric}, on {lesson.data}?"
    seeds = {"quick": 3, "standard": 5} if lesson.on_scenes else {"quick": 30, "standard": 100}
    checks = suite.experiment(dataset, grid=TWINS, seeds=1, id=f"{id}-check")(check)
    scores = suite.experiment(dataset, grid=TWINS, seeds=seeds, id=f"{id}-score")(measure)
    checks.listing("The leaky script", leaky_code)
    checks.listing("Its clean twin", clean_code)

    suite.claim(
        f"leakage.{id}-present",
        f"{lesson.mistake} is a leak, and the twin has none.",
        [checks.at(script=twin)["findings"] for twin in TWINS["script"]],
        [above(0), exactly(0)],
        needs=[DECIDED],
    )
    leaky, clean = (scores.at(script=twin)[metric] for twin in TWINS["script"])
    suite.claim(
        f"leakage.{id}-inflates",
        f"{lesson.mistake} raises the {metric} by more than a point.",
        leaky - clean,
        above(CLEAR_GAP),
        if_refuted="A leak need not raise the score, so a steady score does not rule one out.",
    )
    for verdict, outcome in {
        "supported": "a gain of {gain}",
        "refuted": "so any gain is under a point",
        "inconclusive": "a difference of {gain}, too uncertain to call more or less than one point",
    }.items():
        suite.finding(
            f"{lesson.mistake}, on {lesson.data}: {metric} is {{leaky}} with the leak and "
            f"{{clean}} without, {outcome}.",
            when={f"leakage.{id}-inflates": verdict},
            leaky=leaky,
            clean=clean,
            gain=leaky - clean,
        )
