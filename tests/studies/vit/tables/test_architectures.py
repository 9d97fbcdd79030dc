from claimbench import Origin
from claimbench_studies.data.cifar import JPEG, OFFICIAL
from claimbench_studies.vit.tables.architectures import is_fair


def test_a_lossy_copy_can_confirm_an_accuracy_but_not_refute_it():
    origins = [OFFICIAL, JPEG, Origin("cifar10", "Someone's own images.")]
    assert [is_fair(origin, reached=True) for origin in origins] == [True, True, False]
    assert [is_fair(origin, reached=False) for origin in origins] == [True, False, False]
