"""Six leaks, a table each: the mistake, its fix, what the detector says and what the leak cost."""

import difflib
from dataclasses import dataclass

from claimbench import Dataset, Experiment, Split, Suite, above, exactly
from claimbench_studies.leakage.scripts import DECIDED, LEAKS_FOUND, diagnose, lesson_pair, score
from claimbench_studies.leakage.twins import Pair
from claimbench_studies.needs import CLEAR_GAP


@dataclass(frozen=True)
class Lesson:
    """One leak.

    Parameters
    ----------
    pair : str
        The name of its file in ``pairs``.
    mistake : str
        Its title, and the subject of its claims.
    explanation : str
        What the scripts do, and why one of them leaks.
    metric : str, default "accuracy"
    on_scenes : bool, default False
        The scripts read the scenes, where the others bring their own data.
    """

    pair: str
    mistake: str
    explanation: str
    metric: str = "accuracy"
    on_scenes: bool = False

    @property
    def id(self) -> str:
        """The id of its table."""
        return self.pair.replace("_", "-")


LESSONS = [
    Lesson(
        "feature_selection",
        "Selecting features on all rows",
        "The labels of these 100 rows are coin tosses, so no honest model can beat 50%. But among "
        "5,000 random features, some match the labels by luck. Pick the best 20 with the test "
        "labels in view, and they match those too.",
    ),
    Lesson(
        "scaling",
        "Scaling before the split",
        "Nearest neighbours classify scikit-learn's 569 breast tumours. A scaler learns a mean and "
        "a deviation for each column. Fitted on all rows, it lets the test rows shape what the "
        "model trains on, though it sees no label.",
    ),
    Lesson(
        "codebook",
        "Clustering the test images too",
        "A bag of visual words classifies scenes, and k-means learns the words from patches of the "
        "images. That needs no labels, so it is tempting to use every image, but then the words "
        "are fitted to the test images too. The detector runs the scripts on a few drawn scenes, "
        "since this leak is there at any size.",
        on_scenes=True,
    ),
    Lesson(
        "target_encoding",
        "Target encoding on all rows",
        "Each of scikit-learn's 442 diabetes patients gets a new feature: the mean label of the "
        "patients of the same age and sex. Such a cohort has about four members, so a mean over "
        "all rows hands each test patient a good part of their own label.",
    ),
    Lesson(
        "oversampling",
        "Oversampling before the split",
        "One diabetes patient in five is in the rare class, so each of those is repeated four "
        "times. Done before the split, that puts copies of a patient on both sides, and a forest "
        "can look them up. The score is recall of the rare class, because the leak also changes "
        "the test set's mix of classes.",
        metric="recall",
    ),
    Lesson(
        "model_selection",
        "Choosing a model by its test score",
        "Twenty trees are trained on the diabetes patients, and none sees a test row. But choosing "
        "is learning too: the best of 20 test scores belongs in part to the tree that was luckiest "
        "on those 100 rows.",
    ),
]


def fix_as_diff(pair: Pair) -> str:
    """The unified diff that turns the leaky script into its clean twin."""
    leaky, clean = (pair.script(leaky).splitlines() for leaky in (True, False))
    return "\n".join(difflib.unified_diff(leaky, clean, "leaky", "clean", n=4, lineterm=""))


def add_to(suite: Suite, scenes: Dataset, lesson: Lesson) -> None:
    """Declare a lesson's table, its two claims and the sentence that sums it up."""
    pair = lesson_pair(lesson.pair)
    sources = {"leaky": pair.script(leaky=True), "clean": pair.script(leaky=False)}

    def run(data: Split | None = None, *, seed: int, script: str) -> dict[str, object]:
        source = sources[script]
        return {**diagnose(source, lesson.on_scenes), lesson.metric: score(source, seed, data)}

    run.__doc__ = lesson.explanation
    table = suite.experiment(
        scenes if lesson.on_scenes else None,
        grid={"script": list(sources)},
        seeds={"quick": 3, "standard": 4} if lesson.on_scenes else {"quick": 30, "standard": 50},
        id=lesson.id,
        title=lesson.mistake,
    )(run)
    table.listing("The fix", fix_as_diff(pair))
    table.subtable("What the leak cost", [lesson.metric])
    table.plot(lesson.metric, baseline={"script": "clean"})
    _add_claims(suite, table, lesson)


def _add_claims(suite: Suite, table: Experiment, lesson: Lesson) -> None:
    leaky, clean = table.cells
    metric, inflates = lesson.metric, f"leakage.{lesson.id}-inflates"
    suite.claim(
        f"leakage.{lesson.id}-present",
        f"{lesson.mistake} is a leak that the detector finds, and the twin has none.",
        [leaky[LEAKS_FOUND], clean[LEAKS_FOUND]],
        [above(0), exactly(0)],
        needs=[DECIDED],
        refuted_by="the detector passing the leaky script, or finding a leak in its twin",
        own=True,
    )
    gain = leaky[metric] - clean[metric]
    suite.claim(
        inflates,
        f"{lesson.mistake} inflates the {metric}.",
        gain,
        above(0, margin=CLEAR_GAP),
        refuted_by="no gain shown, and one of a point ruled out",
        if_refuted="It is still a leak: only removing it showed that it was harmless here.",
        own=True,
    )
    endings = {
        "supported": "the leak inflates it by {gain}",
        "refuted": "whatever the leak adds here is under a point",
        "inconclusive": "the difference, {gain}, is too uncertain to tell from zero",
    }
    for verdict, ending in endings.items():
        suite.finding(
            f"The {metric} is {{leaky}} with the leak and {{clean}} without: {ending}.",
            when={inflates: verdict},
            under=table,
            leaky=leaky[metric],
            clean=clean[metric],
            gain=gain,
        )
