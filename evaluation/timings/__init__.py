"""The speed benchmarks. Each function that speed.py names yields the rows of one kind of work."""
