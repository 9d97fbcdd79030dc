"""How many 3 x 3 convolutions it takes to see a whole image."""

from itertools import count

from torch import nn

from claimbench import Exact, Suite, exactly
from claimbench_reference.vit.probes import receptive_field

ARTICLE = {"layers to span 32 pixels": 6}

SIDE = 32
CANVAS = 256
POOL_AFTER = {"after every second layer": 2, "after every layer": 1, "none": None}


def field_of(layers: int, pool_after: int | None) -> int:
    """The reach in pixels of that many convolutions, with pooling after each ``pool_after``."""
    stack = nn.Sequential()
    for layer in range(layers):
        if layer and pool_after and layer % pool_after == 0:
            stack.append(nn.AvgPool2d(2))
        stack.append(nn.Conv2d(2, 2, 3, padding=1))
    return receptive_field(stack, channels=2, side=CANVAS)


def reach(pooling: str) -> dict[str, object]:
    """The width of input that moves one output of stacked 3 x 3 convolutions, read off the
    gradient. The article does not say whether its network pools, so 2 x 2 pooling is swept."""
    every = POOL_AFTER[pooling]
    enough = next(layers for layers in count(1) if field_of(layers, every) >= SIDE)
    return {
        "pixels after 6 layers": Exact(field_of(6, every)),
        "layers to span 32 pixels": Exact(enough),
    }


def add_to(suite: Suite) -> None:
    """Declare the table and its claim."""
    table = suite.experiment(
        grid={"pooling": POOL_AFTER},
        seeds=1,
        id="receptive-field",
        title="How far six convolutions reach",
        role="background",
    )(reach)
    table.plot()
    suite.claim(
        "vit.receptive-field",
        "A CNN needs six 3x3 convolutions to cover a 32x32 image.",
        [cell["layers to span 32 pixels"] for cell in table.cells],
        exactly(ARTICLE["layers to span 32 pixels"]),
        anywhere=True,
        refuted_by="another count of layers under each kind of pooling",
        note="The article does not mention pooling, on which the count depends. Without any, each "
        "layer adds only 2 pixels.",
    )
    suite.finding(
        "Six 3x3 convolutions span a 32-pixel image only with pooling between them. Without it "
        "they span {pixels} pixels, and {layers} layers are needed.",
        when={"vit.receptive-field": "supported"},
        under=table,
        pixels=table.at(pooling="none")["pixels after 6 layers"],
        layers=table.at(pooling="none")["layers to span 32 pixels"],
    )
