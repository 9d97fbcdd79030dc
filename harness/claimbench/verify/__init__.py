"""Judge claims as tests, and bring a write-up's numbers up to date."""
