"""What a call is for, in terms that fit any library."""

from enum import Enum, auto


class Role(Enum):
    """A call with no role is followed by the shapes of its operands and its result alone."""

    FIT = auto()
    TRANSFORM = auto()
    PREDICT = auto()
    SCORE = auto()
    """A model predicts, and compares with the labels itself."""
    CROSS_VALIDATE = auto()
    METRIC = auto()
    SPLIT = auto()
    """Arrays are divided, shuffled or resampled in step."""
    FOLDS = auto()
    SHUFFLE = auto()
    """One array or list is shuffled in place."""
    RESAMPLE = auto()
    """Classes are balanced, by dropping rows or making up new ones."""
    ENCODE = auto()
    """Categories are listed and numbered."""
    QUERY = auto()
    """A table is read by an engine that may also compute on it."""
    PLOT = auto()


MODEL_ROLES = {Role.FIT, Role.TRANSFORM, Role.PREDICT, Role.SCORE, Role.CROSS_VALIDATE}
"""What happens inside such a call is the model's own business."""
