"""Read a script, instrument it, and confine it while it runs."""
