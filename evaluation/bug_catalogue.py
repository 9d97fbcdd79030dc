"""The bugs that planted_bugs.py plants, each with the check that must catch it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bug:
    name: str
    file: str
    right: str
    wrong: str
    check: str
    """``golden SUITE``, ``gate SUITE``, or the name of a test."""


# fmt: off
IN_THE_STUDIES = [
    Bug("SIFT swaps its spatial axes", "claimbench_reference/bovw/pooling.py",
        "grid_x, bin_y, bin_x, orientation]", "grid_x, bin_x, bin_y, orientation]",
        "golden bovw"),
    Bug("SIFT does not clip", "claimbench_reference/bovw/sift.py",
        "CLIP = 0.2", "CLIP = 1.0", "test_dense_sift_matches_opencv"),
    Bug("descriptors are not normalised", "claimbench_reference/bovw/codebook.py",
        "Quantised.unit(", "Quantised.exact(", "golden bovw"),
    Bug("the nearest centre ignores its length", "claimbench_reference/bovw/search.py",
        "rounded.squared_lengths() / np.float32(2)", "0 * rounded.scales",
        "test_nearest_matches_brute_force"),
    Bug("the byte search forgets its zero point", "claimbench_reference/bovw/vnni.py",
        "-zero_point * self", "0 * self", "test_both_searches_give_the_same_bits"),
    Bug("the codebook is fitted on test images too", "claimbench_studies/bovw/pipeline.py",
        "codebook.fit(train)", "codebook.fit(train + test)",
        "test_study_codebook_ignores_test_images"),
    Bug("histograms are not normalised", "claimbench_reference/bovw/histograms.py",
        "weight / np.maximum(total, 1)", "weight", "test_histograms_have_unit_mass"),
    Bug("the pyramid swaps rows and columns", "claimbench_reference/bovw/histograms.py",
        "row * side + column", "column * side + row", "golden bovw"),
    Bug("pyramid regions overlap", "claimbench_reference/bovw/histograms.py",
        "row * side + column", "row + column", "test_pyramid_levels_agree"),
    Bug("the study uses a tiny C", "claimbench_studies/bovw/scoring.py",
        "make_svm(C).fit", "make_svm(C / 5000).fit", "gate bovw"),
    Bug("patches mix rows and columns", "claimbench_reference/nn/patches.py",
        "permute(0, 2, 4, 1, 3, 5)", "permute(0, 2, 3, 1, 4, 5)", "test_patching_inverts"),
    Bug("attention is not scaled", "claimbench_reference/nn/encoder.py",
        "** -0.5", "** 0", "test_encoder_matches_stock"),
    Bug("a residual connection is dropped", "claimbench_reference/nn/encoder.py",
        "x = x + self.mix(attended)", "x = self.mix(attended)", "golden vit"),
    Bug("positions are not added", "claimbench_reference/nn/positions.py",
        "tokens + self.table", "tokens", "golden vit"),
    Bug("there is no warm-up", "claimbench_reference/nn/training.py",
        "return progress / warmup", "return 1.0", "test_schedule_rises_then_falls"),
    Bug("labels are out of step with inputs", "claimbench_reference/nn/training.py",
        "targets[rows], factor", "targets[rows.flip(0)], factor", "gate vit"),
    Bug("gradients are never cleared", "claimbench_reference/nn/training.py",
        "self.optimiser.zero_grad()", "pass", "test_steps_match_a_plain_torch_loop"),
    Bug("checking a captured step trains the model", "claimbench_reference/nn/capture.py",
        "    rewind_to_start()\n", "    pass\n", "test_the_check_leaves_no_trace_in_the_training"),
    Bug("the DCT is not orthonormal", "claimbench_reference/dct/spectra.py",
        'dctn(images, axes=(-2, -1), norm="ortho")', "dctn(images, axes=(-2, -1))",
        "test_orthonormal_dct_keeps_energy"),
    Bug("log replaces log1p", "claimbench_reference/dct/spectra.py",
        "logs = np.log1p(", "logs = np.log(", "test_a_blank_image_has_a_finite_spectrum"),
    Bug("text is not centred", "claimbench_reference/dct/rendering.py",
        "(side - width) // 2 - left", "-left", "golden dct"),
    Bug("the tokeniser drops single characters", "claimbench_reference/dct/vocabulary.py",
        r'"mixed": r"\d+|\S"', r'"mixed": r"\w\w+"', "test_any_text_gives_a_full_bag"),
    Bug("the vocabulary is fitted on test text too", "claimbench_studies/dct/pipeline.py",
        ".fit(data.x_train)", ".fit([*data.x_train, *data.x_test])",
        "test_study_vocabulary_ignores_test_text"),
    Bug("the study feeds an empty bag", "claimbench_studies/dct/pipeline.py",
        "bags = self._bag.transform(texts).toarray()",
        "bags = 0 * self._bag.transform(texts).toarray()", "gate dct"),
    Bug("the contrastive loss multiplies by its temperature", "claimbench_reference/dct/losses.py",
        ".T / temperature", ".T * temperature", "golden dct"),
]

IN_THE_HARNESS = [
    Bug("a bench resumes unasked", "claimbench/running/reuse.py",
        "folder.exists() and not reuse.resume", "False",
        "test_a_killed_bench_resumes_only_if_declared_or_asked"),
    Bug("a run's key ignores the inputs", "claimbench/running/reuse.py",
        ", dependencies.inputs_fingerprint", "",
        "test_declared_runs_are_reused_until_source_or_input_changes"),
    Bug("a run's key ignores the suite", "claimbench/running/reuse.py",
        "identity = suite.name, place", "identity = place", "test_two_suites_never_share_a_run"),
    Bug("a run is stored though its input changed", "claimbench/running/store.py",
        "if self.edited and (", "if False and (",
        "test_a_run_whose_input_changed_under_it_is_not_stored"),
    Bug("an edited package stays in memory", "claimbench/running/modules.py",
        "    if edited:", "    if False:",
        "test_a_package_that_was_edited_since_its_import_is_imported_again"),
    Bug("a merge takes runs of other code", "claimbench/report/merging.py",
        " or _code_conflict(piece, other)", "", "test_runs_of_other_code_or_data_are_refused"),
    Bug("a stage's key ignores a closure", "claimbench/support/keys.py",
        "vars(function), cells,", "vars(function),",
        "test_values_that_code_can_tell_apart_have_different_keys"),
    Bug("a golden's integers get a tolerance", "claimbench/golden/comparison.py",
        "rtol=0, atol=0)", "rtol, atol)",
        "test_integers_match_exactly_and_floats_within_the_tolerance"),
    Bug("deep pixels in a narrow range are flattened", "claimbench/images/decoding.py",
        "= 64, 0.99", "= 64, 1.99", "test_deep_pixels_in_a_narrow_range_keep_their_detail"),
    Bug("unmatched rows count as fresh", "claimbench/stats/sampling.py",
        "self.labelled or self.overlap == 1", "self.labelled or self.overlap <= 1",
        "test_rows_that_cannot_be_matched_count_as_one_test_set_unless_they_are_fresh"),
    Bug("a figure is allowed two last digits", "claimbench/suite/rules.py",
        "precision = last_digit / 2", "precision = last_digit * 2",
        "test_a_true_table_passes_and_a_wrong_last_digit_fails"),
    Bug("an update eats a character", "claimbench/verify/update.py",
        "position = edit.end", "position = edit.end + 1",
        "test_update_rewrites_the_numbers_and_no_other_byte"),
]
# fmt: on

BUGS = [*IN_THE_STUDIES, *IN_THE_HARNESS]
