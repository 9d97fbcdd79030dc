"""One module for each table: what the article says, the experiment, its claims and its figure."""
