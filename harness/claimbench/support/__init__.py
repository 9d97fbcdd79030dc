"""Plumbing that knows nothing of suites: arrays, files, hashes, Markdown and the terminal."""
