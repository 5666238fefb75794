"""What a user might run instead: `python -m MODULE learn|sort|add ARCHIVE INBOX STATE`."""
