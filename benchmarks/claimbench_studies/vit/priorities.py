"""The order of a bench, by worth, for a GPU that is lent for minutes.

The two main tables, and those that take no time, have the default priority of 0.
"""

COSTS = -1
"""Memory and speed, with no model to train."""
ARCHITECTURES = 1
"""With attention, which reads the same ViT."""
ABLATIONS = 2
NO_CLAIMS = 3
