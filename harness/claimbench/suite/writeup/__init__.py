"""Read the numbers in a Markdown write-up, and bind them to quantities."""
