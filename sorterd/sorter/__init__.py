"""One pass: notice what the user did, learn from it, and file what is sure."""
