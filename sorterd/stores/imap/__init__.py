"""An account on an IMAP server."""
