"""These modules test a classifier on documents that it has not learned from."""
