"""Compare two models' prediction files, with the gate's test."""
