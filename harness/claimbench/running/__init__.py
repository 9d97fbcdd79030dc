"""Loading suites, making their runs, and reusing finished ones."""
