"""The command line and the pytest plugin: thin shells over the public functions."""
