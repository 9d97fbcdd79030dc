"""The `vit` study: a Vision Transformer on CIFAR-10. Each table is a file in `tables`."""

from claimbench import Suite
from claimbench_studies.vit import goldens
from claimbench_studies.vit.data import cifar10
from claimbench_studies.vit.tables import (
    architecture_memory,
    architectures,
    attention,
    augmentation,
    patch_shape,
    patch_size,
    plain_cnn,
    positions,
    precision,
    receptive_field,
    schedule,
    single_images,
    standard_models,
)

DEPARTURES = [
    "The article gives no depth, heads, optimiser, batch, epochs or hardware. Costs here are "
    "ViT-Tiny's: width 192, 12 layers, 3 heads, feed-forward width 768, learned positions. "
    "Training uses AdamW, weight decay 0.05, gradient clipping at 1 and a warm-up of a tenth of "
    "the run, with no dropout or stochastic depth.",
    "Below the full profile, accuracy comes from a smaller model trained briefly on batches of "
    "128, named under each table, with no augmentation unless a row names one. Its rate changes "
    "every step.",
    "The full profile trains for 100 epochs on batches of 512, under AMP unless a row says FP32. "
    "It changes the rate every epoch, as the article does. Outside the table of augmentations it "
    "uses colour jitter, turns and zooms, flips, crops, Cutout, mixup, CutMix and label smoothing "
    "of 0.1. Its steps are replayed from a CUDA graph, but costs are always those of eager steps.",
    "The article does not describe its Swin or ConvNeXt. Ours have its parameter counts: patch "
    "2 and widths 96, 192 and 384, with 2, 6 and 4 Swin layers (window 4, feed-forward twice "
    "the width), or 2, 5 and 5 ConvNeXt layers.",
    "On a CPU, AMP means bfloat16, and on a GPU float16 with loss scaling. A CPU without "
    "native bfloat16 rounds to it and multiplies in float32, so only its accuracy is telling.",
    "Memory is the peak held by tensors in a training step, with weights and optimiser "
    "state, in MB of 2^20 bytes. It leaves out the CUDA context, the workspaces that cuBLAS keeps "
    "and the allocator's reserve.",
    "The patch embedding is a linear layer on flattened patches, which equals the article's "
    "strided convolution. The class token has no position vector of its own.",
    "Tables compare their rows on the test set. No setting was selected with it.",
]
NOTES = [
    "The article gives ViT-Tiny's memory as both 890 and 1200 MB, and does not say which patch "
    "size reached 91.2%.",
    "Its schedule, as printed, trains the first epoch at rate zero.",
    "A model counts as converged when the last 30% of its epochs moved the loss by under 5% of "
    "its whole fall. The full profile applies that to the error on unchanged training images.",
]

suite = Suite(
    "vit", title="A Vision Transformer on CIFAR-10", departures=DEPARTURES, notes=NOTES, inputs=[]
)
images = suite.dataset(cifar10)

patch_size.add_to(suite, images)
precision.add_to(suite, images)
architectures.add_to(suite, images)
architecture_memory.add_to(suite)
standard_models.add_to(suite)
plain_cnn.add_to(suite, images)
positions.add_to(suite, images)
augmentation.add_to(suite, images)
attention.add_to(suite, images)
single_images.add_to(suite)
receptive_field.add_to(suite)
patch_shape.add_to(suite)
schedule.add_to(suite)
goldens.add_to(suite)
