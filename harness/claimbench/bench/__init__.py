"""`claimbench bench` and `claimbench report`: from suites to reports."""
