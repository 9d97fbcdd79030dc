"""One file for each table: the article's figures, the experiment, its claims and its plots."""
