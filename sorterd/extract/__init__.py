"""Turns the bytes of a file or message into a `Reading`."""
