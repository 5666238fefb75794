"""What a user might run in place of sorterd: `python -m MODULE learn|sort|add ARCHIVE INBOX STATE`."""
