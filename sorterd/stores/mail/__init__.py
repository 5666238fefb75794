"""What the Maildir and IMAP stores share."""
