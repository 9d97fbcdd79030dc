"""Plant bugs in a copy of the reference code, one at a time, and require a check to fail."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = ("reference", "benchmarks")


@dataclass(frozen=True)
class Bug:
    name: str
    file: str
    right: str
    wrong: str
    check: str
    """``golden SUITE``, ``gate SUITE``, or the name of a test."""

    def path(self, root: Path) -> Path:
        (path,) = [one for source in SOURCES for one in (root / source).glob(f"*/{self.file}")]
        return path


# fmt: off
BUGS = [
    Bug("SIFT swaps its spatial axes", "bovw/pooling.py",
        ".take(order,", ".take(order.swapaxes(2, 3),", "golden bovw"),
    Bug("SIFT does not clip", "bovw/sift.py",
        "CLIP = 0.2", "CLIP = 1.0", "test_dense_sift_matches_opencv"),
    Bug("descriptors are not normalised", "bovw/codebook.py",
        "rows = unit_rows(descriptors)", "rows = descriptors.astype(np.float32)", "golden bovw"),
    Bug("the nearest centre ignores its length", "bovw/search.py",
        "scores -= self._halves", "pass", "test_nearest_matches_brute_force"),
    Bug("the codebook is fitted on test images too", "bovw/experiments.py",
        ".fit(train)", ".fit(train + test)", "test_study_codebook_ignores_test_images"),
    Bug("histograms are not normalised", "bovw/histograms.py",
        "weight / np.maximum(total, 1)", "weight", "test_histograms_have_unit_mass"),
    Bug("the pyramid swaps rows and columns", "bovw/histograms.py",
        "row * side + column", "column * side + row", "golden bovw"),
    Bug("pyramid regions overlap", "bovw/histograms.py",
        "row * side + column", "row + column", "test_pyramid_levels_agree"),
    Bug("the study uses a tiny C", "bovw/experiments.py",
        "linear_svm(C).fit", "linear_svm(C / 5000).fit", "gate bovw"),
    Bug("patches mix rows and columns", "nn/patches.py",
        "permute(0, 2, 4, 1, 3, 5)", "permute(0, 2, 3, 1, 4, 5)", "test_patching_inverts"),
    Bug("attention is not scaled", "nn/encoder.py",
        "** -0.5", "** 0", "test_encoder_matches_stock"),
    Bug("a residual connection is dropped", "nn/encoder.py",
        "x = x + self.mix(attended)", "x = self.mix(attended)", "golden vit"),
    Bug("positions are not added", "nn/positions.py",
        "tokens + self.table", "tokens", "golden vit"),
    Bug("there is no warm-up", "nn/training.py",
        "return progress / warmup", "return 1.0", "test_schedule_rises_then_falls"),
    Bug("labels are out of step with inputs", "nn/training.py",
        "targets[rows], factor", "targets[rows.flip(0)], factor", "gate vit"),
    Bug("gradients are never cleared", "nn/training.py",
        "self.optimiser.zero_grad()", "pass", "test_steps_match_a_plain_torch_loop"),
    Bug("the DCT is not orthonormal", "dct/spectra.py",
        'dctn(images, axes=(-2, -1), norm="ortho")', "dctn(images, axes=(-2, -1))",
        "test_orthonormal_dct_keeps_energy"),
    Bug("log replaces log1p", "dct/spectra.py",
        "logs = np.log1p(", "logs = np.log(", "test_a_blank_image_has_a_finite_spectrum"),
    Bug("text is not centred", "dct/rendering.py",
        "(side - width) // 2 - left", "-left", "golden dct"),
    Bug("the tokeniser drops single characters", "dct/vocabulary.py",
        r'"mixed": r"\d+|\S"', r'"mixed": r"\w\w+"', "test_any_text_gives_a_full_bag"),
    Bug("the vocabulary is fitted on test text too", "dct/lab.py",
        ".fit(data.x_train)", ".fit([*data.x_train, *data.x_test])",
        "test_study_vocabulary_ignores_test_text"),
    Bug("the study feeds an empty bag", "dct/lab.py",
        "bags = self._bag.transform(texts).toarray()",
        "bags = 0 * self._bag.transform(texts).toarray()", "gate dct"),
    Bug("the contrastive loss multiplies by its temperature", "dct/losses.py",
        ".T / temperature", ".T * temperature", "golden dct"),
]
# fmt: on


def run_check(check: str, copy: Path) -> int:
    command = ["pytest", "-qx", "tests/reference", "tests/studies", "-k", check]
    if not check.startswith("test_"):
        summary = ["--summary", str(copy / "gate.md")] * check.startswith("gate")
        command = ["claimbench", *check.split(), *summary]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(str(copy / source) for source in SOURCES),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    finished = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=ROOT,
        env=environment,
        capture_output=True,
        check=False,
    )
    return finished.returncode


def main(words: list[str]) -> int:
    """Replay the bugs whose names have one of these words, or all of them."""
    bugs = [bug for bug in BUGS if not words or any(word in bug.name for word in words)]
    caught = 0
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name)
        for source in SOURCES:
            shutil.copytree(ROOT / source, copy / source, ignore=shutil.ignore_patterns("*.pyc"))
        tests = " or ".join(bug.check for bug in bugs if bug.check.startswith("test_"))
        others = {bug.check for bug in bugs if not bug.check.startswith("test_")}
        if broken := [check for check in [tests, *others] if check and run_check(check, copy)]:
            print(f"These fail with no bug planted, so they prove nothing: {broken}")
            return 2
        for bug in bugs:
            source_text = bug.path(ROOT).read_text()
            bug.path(copy).write_text(source_text.replace(bug.right, bug.wrong))
            status = run_check(bug.check, copy)  # only 1 is a failed check; others are crashes
            bug.path(copy).write_text(source_text)
            caught += status == 1
            outcome = "caught" if status == 1 else f"MISSED (status {status})"
            print(f"{outcome}: {bug.name}, by {bug.check}", flush=True)
    print(f"{caught} of {len(bugs)} planted bugs were caught.")
    return int(not bugs or caught < len(bugs))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
