"""Dense SIFT as the spatial pyramid code of Lazebnik, Schmid and Ponce (2006) defines it.

This is the descriptor of that code's first release, in 2009. It differs from OpenCV's in five ways:
a narrower blur; black beyond the image's border; orientation bins that fall off as the ninth power
of a cosine; no Gaussian window over the patch; and no normalising of a patch of low contrast.
"""

from functools import cache

import cv2
import numba
import numpy as np
from numpy.typing import NDArray

from claimbench_reference.bovw.pooling import ORIENTATIONS, BinWeights, Gradients, pool_bins
from claimbench_reference.bovw.quantised import Floats
from claimbench_reference.bovw.sift import BINS, SCALE, WIDTH, Located, grid_points, to_bytes
from claimbench_reference.parallel import keep_freed_memory

PATCH, STEP = 16, 8
BLUR = 0.8
FAINT_LENGTH = 1.0
ANGLES = np.linspace(0, 2 * np.pi, ORIENTATIONS, endpoint=False)
COSINES, SINES = np.cos(ANGLES).astype(np.float32), np.sin(ANGLES).astype(np.float32)
TINY = np.float32(1e-20)


def centred_grid(length: int) -> range:
    """The middles of all the patches that fit along an axis, with equal margins at both ends.

    >>> len(centred_grid(256)), list(centred_grid(36))
    (31, [10, 18, 26])
    """
    margin = (length - PATCH) % STEP // 2
    return range(margin + PATCH // 2, length - PATCH // 2 + 1, STEP)


def paper_sift(
    image: NDArray[np.uint8],
    blur: float = BLUR,
    centred: bool = True,
    faint_length: float = FAINT_LENGTH,
    mirrored: bool = False,
) -> Located:
    """Describe the 16 x 16 patches of a grey image, 8 pixels apart.

    The defaults are the authors'.

    Parameters
    ----------
    image : uint8 array of shape (height, width)
    blur : float, default 0.8
        The standard deviation, in pixels, of the Gaussian whose slopes give the gradients.
    centred : bool, default True
        Use `centred_grid`. Otherwise use `grid_points`, which starts in the corner and leaves out
        a patch that would touch the far border.
    faint_length : float, default 1
        A descriptor no longer than this, with white as 1, is not normalised.
    mirrored : bool, default False
        Mirror the image at its border. Otherwise it is black beyond, so a patch on the border sees
        an edge that is as strong as the image is bright there.

    Returns
    -------
    Located
        Descriptors as bytes, in reading order. Length 1 is scaled to 512.

    Examples
    --------
    >>> paper_sift(np.zeros((256, 256), np.uint8)).values.shape
    (961, 128)
    """
    if image.ndim != 2 or image.dtype != np.uint8:
        raise ValueError(
            f"paper_sift takes a grey uint8 image, not {image.dtype} of shape {image.shape}."
        )
    if blur <= 0:
        raise ValueError(f"blur must be positive, not {blur}.")
    ys, xs = (centred_grid(n) if centred else grid_points(n, STEP, PATCH) for n in image.shape)
    middles = np.stack(np.meshgrid(ys, xs, indexing="ij"), axis=-1).reshape(-1, 2)
    places = (middles / image.shape).astype(np.float32)
    if not len(places):
        return Located(np.empty((0, WIDTH), np.uint8), places)

    keep_freed_memory()
    gradients = _gradients(image, blur, cv2.BORDER_REFLECT if mirrored else cv2.BORDER_CONSTANT)
    raw = pool_bins(gradients, _bin_weights(), ys, xs).reshape(-1, WIDTH)
    is_faint = np.vecdot(raw, raw)[:, None] <= faint_length**2
    unnormalised = cv2.convertScaleAbs(raw, alpha=SCALE)
    return Located(np.where(is_faint, unnormalised, to_bytes(raw)), places)


def _gradients(image: NDArray[np.uint8], blur: float, border: int) -> Gradients:
    bell = cv2.getGaussianKernel(4 * int(np.ceil(blur)) + 1, blur).ravel()
    slope = np.gradient(bell)
    slope *= 2 / np.abs(slope).sum() / 255
    dx, dy = (
        cv2.sepFilter2D(image, cv2.CV_32F, across, down, borderType=border)
        for across, down in [(slope, bell), (bell, slope)]
    )
    planes = _orientation_planes(*(np.asarray(part, np.float32).ravel() for part in (dx, dy)))
    return Gradients(np.zeros(image.shape, np.uint8), tuple(planes.reshape(-1, *image.shape)))


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _orientation_planes(dx: Floats, dy: Floats) -> Floats:
    """[orientation, pixel]: the gradient's length, times the ninth power of a positive cosine."""
    planes = np.empty((ORIENTATIONS, len(dx)), np.float32)
    inverse_squares = np.float32(1) / (dx * dx + dy * dy + TINY)
    for orientation in range(ORIENTATIONS):
        cosine, sine, plane = COSINES[orientation], SINES[orientation], planes[orientation]
        for pixel in range(len(dx)):
            along = max(cosine * dx[pixel] + sine * dy[pixel], np.float32(0))
            squared_cosine = along * along * inverse_squares[pixel]
            fourth_power = squared_cosine * squared_cosine
            plane[pixel] = along * fourth_power * fourth_power
    return planes


@cache
def _bin_weights() -> BinWeights:
    """Triangles across the patch, and a last column of zeros to centre them on a grid point."""
    in_bins = (np.arange(PATCH) + 0.5) * BINS / PATCH - 0.5
    triangles = np.maximum(1 - np.abs(in_bins - np.arange(BINS)[:, None]), 0)
    return BinWeights(np.pad(triangles, [(0, 0), (0, 1)]))
