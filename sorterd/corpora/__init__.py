"""Readers of the standard corpora that the papers use."""
