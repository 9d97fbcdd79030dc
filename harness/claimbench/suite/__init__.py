"""What a user declares. Nothing here runs an experiment or stores a result."""
