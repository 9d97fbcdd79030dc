"""Follow rows through one run of a script."""
