"""The data sets of the studies, and the built-in ones that stand in when they are absent."""
