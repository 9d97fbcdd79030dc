"""A write-up's table as tests: ``claimbench verify examples/verify_suite.py``."""

from sklearn_suite import suite, svm

suite.table("RESULTS.md", svm, columns={"Accuracy": "accuracy"})
