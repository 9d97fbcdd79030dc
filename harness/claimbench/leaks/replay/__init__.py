"""What a replay alters, and what it holds still."""
