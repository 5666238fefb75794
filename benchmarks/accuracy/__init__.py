"""How well sorterd and its peers file the same documents: `python -m benchmarks.accuracy`."""
