"""From the traces of runs to a verdict."""
