"""What is known of each library and file format."""
