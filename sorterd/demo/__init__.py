"""A sample archive, and a daemon that sorts into it while the user watches."""
