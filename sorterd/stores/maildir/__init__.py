"""Mail on disk: Maildir++, or nested Maildirs as mbsync writes them."""
