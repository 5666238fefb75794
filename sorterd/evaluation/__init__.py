"""Measuring how well a model does, on standard corpora and on the user's own folders."""
