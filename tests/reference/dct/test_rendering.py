import string

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from claimbench import checks
from claimbench_reference.dct import (
    dct2,
    draw,
    low_pass,
    normalise,
    render,
    spectra,
)
from claimbench_reference.nn.patches import patchify

drawable = st.text(string.ascii_letters + string.digits + string.punctuation + " é∑≤", max_size=17)


@given(drawable)
def test_pasted_glyphs_equal_pillows_drawing(text):
    assert np.array_equal(render([text])[0], draw(text))


@given(drawable)
def test_text_to_patches_equals_the_plain_steps(text):
    spectrum = normalise(low_pass(dct2(draw(text) / 255)))
    expected = spectrum.reshape(8, 16, 8, 16).swapaxes(1, 2).reshape(64, 256)
    patches = patchify(torch.tensor(spectra(render([text])))[:, None], 16)[0]
    checks.check_close(patches, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "message"), [("8" * 19, "canvas"), ("算", "draw"), ("a\nb", "draw")]
)
def test_text_that_cannot_be_drawn_whole_is_an_error(text, message):
    with pytest.raises(ValueError, match=message):
        render([text])
